"""The named numbers that describe a pair of titles."""
