"""Clustering algorithms, choosing k and describing clusters."""
