"""Ordering the hits of a query."""
