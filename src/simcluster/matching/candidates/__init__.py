"""Finding the pairs that are worth scoring."""
