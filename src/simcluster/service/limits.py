"""How much one request may ask for."""

PAGE_SIZE = 50
MAX_BODY_BYTES = 8 << 20
MAX_BATCH = 1_000  # also the largest page
MAX_MEMBERS = 10_000  # of one group in an answer, and so of the verdicts in one write
MAX_HITS = 100
MAX_CLUSTERS = 1_000  # more would hold up the other jobs for long
MAX_CHARACTERS = 10_000
MAX_CELL_CHARACTERS = 100_000  # a description can be long
MAX_COLUMNS = 256  # of the items to match or classify
