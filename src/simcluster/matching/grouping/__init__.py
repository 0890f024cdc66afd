"""From scored pairs to groups and matches."""
