"""From features to the chance that two titles are one product."""
