"""Sorting titles into the categories that a catalogue already has."""
