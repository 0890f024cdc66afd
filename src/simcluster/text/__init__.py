"""From a title to its tokens."""
