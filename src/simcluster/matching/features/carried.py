"""What is kept of each pair's own features, for when it is scored again in its context."""

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.features.table import HEAVIER, LIGHTER, Carried, Overall, Shared, Side

_SOURCES = {
    Carried.COSINE: Overall.COSINE,
    Carried.GLOVE: Overall.GLOVE,
    Carried.SHARED_CODE: Overall.SHARED_CODE,
    Carried.EXTRA_WORDS: Overall.EXTRA_WORDS,
    Carried.EXTRA_ATTRIBUTES: Overall.EXTRA_ATTRIBUTES,
    Carried.RAREST_NUMBERED_PHRASE: Shared.RAREST_NUMBERED_PHRASE,
    Carried.REPLACED: Shared.REPLACED,
    Carried.CATALOGUE: Shared.CATALOGUE,
    Carried.LIGHTER_COVERED: LIGHTER + Side.COVERED,
    Carried.HEAVIER_COVERED: HEAVIER + Side.COVERED,
}


def carry(features: Array, scores: Array, strictly: Array) -> Array:
    """The `Carried` columns, from the features of each pair on its own."""
    carried = np.empty((len(features), len(Carried)), np.float32)
    carried[:, list(_SOURCES)] = features[:, list(_SOURCES.values())]
    carried[:, Carried.SCORE], carried[:, Carried.STRICT_SCORE] = scores, strictly
    lighter, heavier = features[:, LIGHTER:HEAVIER], features[:, HEAVIER:]
    words = features[:, Overall.EXTRA_WORDS] * (features[:, Overall.EXTRA_ATTRIBUTES] == 0)
    both_lack = np.minimum(lighter[:, Side.LACKED_WEIGHT], heavier[:, Side.LACKED_WEIGHT]) > 0
    carried[:, Carried.SOLE_SWAP] = (words == 2) & both_lack
    suffixes = lighter[:, Side.LACKED_SUFFIXES] + heavier[:, Side.LACKED_SUFFIXES]
    numbers = lighter[:, Side.LACKED_NUMBERS] + heavier[:, Side.LACKED_NUMBERS]
    carried[:, Carried.SOLE_SUFFIX] = (words == 1) & (suffixes == 1) & (numbers == 0)
    return carried
