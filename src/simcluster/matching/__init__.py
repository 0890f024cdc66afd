"""Scoring pairs of titles and grouping them."""
