"""Collapsing rows that need no comparing into nodes, so that exact repeats cost linear time."""

from collections.abc import Sequence

import numpy as np

from simcluster.arrays import Array, gather, owners
from simcluster.catalogue import Catalogue
from simcluster.jobs.judging import Judge
from simcluster.matching.graph import Nodes
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.text.reading import Reading
from simcluster.text.vocabulary import SILENT

_GENERIC = 40  # distinct titles


def title_classes(catalogue: Catalogue, judge: Judge) -> Array:
    """For each row, the first title that the judge cannot tell from its own; -1 without text."""
    if isinstance(judge, Hybrid):
        summaries = judge.corpus.reading.summaries
        _, first, inverse = np.unique(
            summaries["line" if judge.variants else "form"], return_index=True, return_inverse=True
        )
        classes = np.where(summaries["form"] == 0, -1, first[inverse])
    else:
        worded = np.diff(catalogue.tokens.offsets) > 0
        classes = np.where(worded, np.arange(len(worded)), -1)
    return classes[catalogue.distinct.of_row]


def repeats_generic_title(reading: Reading, classes: Array) -> Array:
    """Which rows repeat a title such as "washing machine": no number, and nothing that many others lack."""
    counts = np.bincount(classes[classes >= 0], minlength=reading.size + 1)
    repeated = ((counts[:-1] > 1) & (reading.summaries["numbers"] == 0)).nonzero()[0]
    positions, offsets = gather(reading.offsets, repeated)
    tokens = reading.tokens[positions]
    rare_word = (tokens["titles"] <= _GENERIC) & (tokens["role"] < SILENT)
    rare_phrase = (tokens["pair_titles"] <= _GENERIC) & (tokens["pair_titles"] > 0)
    generic = np.zeros(len(counts), bool)
    generic[repeated] = np.bincount(owners(offsets), rare_word | rare_phrase, len(repeated)) == 0
    return generic[classes]


def codes_of(cells: Sequence[str]) -> Array:
    """Number a column's values in sorted order, ignoring case and outer spaces. A blank is -1."""
    plain = {cell: cell.strip().casefold() for cell in set(cells)}
    numbers = {value: number for number, value in enumerate(sorted({"", *plain.values()}), -1)}
    codes = {cell: numbers[value] for cell, value in plain.items()}
    return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))


def number_rows(*keys: Array) -> tuple[Array, Array]:
    """Number the keys' distinct combinations in order: each row's number, and each number's first row."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        span = int(key.max(initial=0)) + 2
        if int(combined.max(initial=0)) * span >= 1 << 62:
            combined = np.unique(combined, return_inverse=True)[1]
        combined = combined * span + key + 1
    _, first, numbers = np.unique(combined, return_index=True, return_inverse=True)
    return numbers.astype(np.int32), first


def make_nodes(
    classes: Array, rooms: Array, targets: Array, sources: Array, apart: Array
) -> tuple[Nodes, Array]:
    """The nodes, and each row's node. Rows share one if they agree in all five values.

    A row without text is a node that is compared with nothing.
    """
    wordless = classes < 0
    of_row, first = number_rows(classes, rooms, sources, np.where(wordless, np.arange(len(classes)), apart))
    columns = classes.clip(0), np.where(wordless, -1, rooms), np.where(wordless, -1, targets), sources
    return Nodes(*(column[first].astype(np.int32) for column in columns)), of_row
