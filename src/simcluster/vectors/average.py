"""A text's vector: the direction of the average of its words' vectors."""

import numpy as np

from simcluster.arrays import Array
from simcluster.parallel import map_blocks
from simcluster.text.tokens import Tokens
from simcluster.vectors.geometry import unit

_BLOCK_TOKENS = 1 << 15


def average(tokens: Tokens, words: Array) -> Array:
    """Unit rows, or zeros, from a float32 vector for each of the tokens' words."""
    if tokens.size == 1:  # the same additions in the same order, without loading SciPy for one query
        return unit(np.add.reduce(words.take(tokens.ids, axis=0), keepdims=True))
    from scipy.sparse import csr_array

    vectors = np.empty((tokens.size, words.shape[1]), np.float32)

    def average_block(start: int, stop: int) -> None:
        offsets = tokens.offsets[start : stop + 1]
        ids, ends = tokens.ids[offsets[0] : offsets[-1]], (offsets - offsets[0]).astype(np.int32)
        holds = csr_array((np.ones(len(ids), np.float32), ids, ends), (stop - start, len(words)))
        unit(holds @ words, out=vectors[start:stop])

    map_blocks(average_block, tokens.size, 1 + _BLOCK_TOKENS * tokens.size // (len(tokens.ids) + 1))
    return vectors
