"""The ways to score pairs of titles: the pair scorer, and two plain cosines."""
