"""Finding the titles that are worth comparing."""
