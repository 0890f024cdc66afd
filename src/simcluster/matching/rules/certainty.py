"""What a rule answers."""

# LIKELY parts two titles of one catalogue. CERTAIN also parts two shops' offers, whose wording is looser.
NO, LIKELY, CERTAIN = range(3)
