"""Lining up the tokens of two titles."""
