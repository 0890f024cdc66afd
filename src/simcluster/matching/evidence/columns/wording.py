"""Which tokens two texts share and lack, by the same alignment that titles get."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, gather, owners
from simcluster.matching.align.alignment import align
from simcluster.matching.align.likeness import EQUAL, LACKED, TYPO
from simcluster.matching.evidence.columns.sheet import Sheet
from simcluster.text import vocabulary
from simcluster.text.reading import Reading

# An aspect is something that a product has one of, such as a volume. It is a bit: one for each dimension
# of a quantity, and then these.
COLOUR, GARMENT_SIZE = 1 << 40, 1 << 41
PACK = 1 << vocabulary.COUNT
ASPECTS = (1 << 42) - 1


class Side(NamedTuple):
    """The tokens of one side of many pairs, end to end."""

    size: int  # how many pairs there are
    pairs: Array  # each token's pair
    tokens: Array  # its place in the reading
    lacked: Array  # bool
    shared: Array  # bool
    respelt: Array  # bool: shared only if a typo or another ending is forgiven
    partners: Array  # its partner's place in the other reading, if it is shared

    def total(self, chosen: Array) -> Array:
        return np.bincount(self.pairs[chosen], minlength=self.size)

    def union(self, chosen: Array, bits: Array) -> Array:
        """For each pair, the bits of the chosen tokens. `bits` has an entry for each token of the reading."""
        return union_of(self.pairs[chosen], bits[self.tokens[chosen]], self.size)


def line_up(left: Reading, right: Reading, lefts: Array, rights: Array) -> Iterator[Side]:
    """The left side, and then the right one, which is only worked out if it is taken."""
    alignment = align(left, right, lefts.astype(np.int32), rights.astype(np.int32))
    starts = left.offsets[lefts], right.offsets[rights]
    for side in (0, 1):
        positions, offsets = gather(alignment.offsets, np.arange(side, 2 * len(lefts), 2))
        pairs, marks = owners(offsets), alignment.marks[positions]
        tokens = (starts[side] - offsets[:-1])[pairs] + np.arange(len(pairs))
        partners = starts[1 - side][pairs] + alignment.partners[positions]
        yield Side(len(lefts), pairs, tokens, marks == LACKED, marks >= EQUAL, marks >= TYPO, partners)


def union_of(groups: Array, bits: Array, count: int) -> Array:
    union = np.zeros(count, np.int64)
    np.bitwise_or.at(union, groups, bits)
    return union


def aspects_of(tokens: Array) -> Array:
    roles = tokens["role"]
    measured = (roles == vocabulary.QUANTITY) | ((roles == vocabulary.FILLER) & (tokens["dimension"] > 0))
    aspects = np.where(measured, np.int64(1) << tokens["dimension"], 0)
    return aspects | COLOUR * (roles == vocabulary.COLOUR) | GARMENT_SIZE * (roles == vocabulary.GARMENT_SIZE)


@cache
def _colours() -> tuple[Array, Array]:
    finishes = {vocabulary.meaning(colour).stem: bits for colour, bits in vocabulary.colours().items()}
    return np.array(sorted(finishes), np.uint64), np.array([finishes[stem] for stem in sorted(finishes)])


def finishes_of(tokens: Array) -> Array:
    """For each token, a bit for each finish that it may name; 0 if it is no colour."""
    stems, finishes = _colours()
    places = stems.searchsorted(tokens["stem"]).clip(max=len(stems) - 1)
    return np.where(stems[places] == tokens["stem"], finishes[places], 0)


def are_related(sheet: Sheet, left: Array, right: Array) -> Array:
    """Whether two rows' titles share a third of the shorter one's words."""
    one, other = line_up(sheet.reading, sheet.reading, sheet.title_of_row[left], sheet.title_of_row[right])
    lengths = np.minimum(one.total(one.shared | one.lacked), other.total(other.shared | other.lacked))
    return 3 * one.total(one.shared) >= np.maximum(lengths, 1)


def are_variants(sheet: Sheet, left: Array, right: Array) -> Array:
    """Whether two rows' titles state other sizes or colours. In one catalogue, another word in an otherwise
    equal title counts too.
    """
    sides = [*line_up(sheet.reading, sheet.reading, sheet.title_of_row[left], sheet.title_of_row[right])]
    aspects, finishes = [], []
    for side in sides:
        lacked = sheet.reading.tokens[side.tokens[side.lacked]]
        aspects.append(union_of(side.pairs[side.lacked], aspects_of(lacked), side.size))
        finishes.append(union_of(side.pairs[side.lacked], finishes_of(lacked), side.size))
    rivals = aspects[0] & aspects[1] & ~np.where(finishes[0] & finishes[1], COLOUR, 0)
    if sheet.offers:
        return rivals != 0
    here, there = (side.total(side.lacked) for side in sides)
    replaced = (here > 0) & (there > 0) & (np.maximum(here, there) <= sides[0].total(sides[0].shared))
    return (rivals != 0) | replaced | ((aspects[0] | aspects[1]) & PACK != 0)


def on_unrelated_rows(sheet: Sheet, keys: Array, many: int) -> Array:
    """Which rows have a key that stands on `many` titles, of which most have nothing to do with the next."""
    counted = (keys >= 0) & ((sheet.table_of_row > 0) | (not sheet.queries))
    size = keys.max(initial=0) + 2
    rows = (counted & (np.bincount(keys[counted], minlength=size)[keys] >= many)).nonzero()[0]
    # The order of the hashes is as good as random, and does not depend on the order of the rows.
    forms = sheet.reading.summaries["form"][sheet.title_of_row[rows]]
    order = np.lexsort((forms, keys[rows]))
    rows, forms = rows[order], forms[order]
    follows = (keys[rows[1:]] == keys[rows[:-1]]) & (forms[1:] != forms[:-1]) & (forms[:-1] != 0)
    left, right = rows[1:][follows], rows[:-1][follows]
    pairs = np.bincount(keys[left], minlength=size)
    related = np.bincount(keys[left], are_related(sheet, left, right), size)
    return ((pairs >= many - 1) & (2 * related < pairs))[keys]


def names_maker(sheet: Sheet, rows: Array) -> Array:
    """Whether each title has a model number, or begins with a name and goes on in dictionary words."""
    reading = sheet.reading
    positions, offsets = gather(reading.offsets, sheet.title_of_row[rows])
    tokens, title = reading.tokens[positions], owners(offsets)
    words, english = (tokens["role"] < vocabulary.NUMBER), tokens["flags"] & vocabulary.ENGLISH != 0
    in_code = (tokens["role"] == vocabulary.WORD) & (tokens["flags"] & vocabulary.IN_CODE != 0)
    name = (np.arange(len(title)) == offsets[title]) & words & ~english

    def count(chosen: Array) -> Array:
        return np.bincount(title[chosen], minlength=len(rows))

    named = (count(name) > 0) & (count(words & english) >= np.maximum(count(words & ~english), 2))
    numbered = count((tokens["role"] == vocabulary.NUMBER) & (np.arange(len(title)) > offsets[title])) > 0
    return (
        named
        | (numbered & (count(tokens["role"] < vocabulary.SILENT) > 3))
        | ((count(in_code) > 0) & (count(tokens["role"] < vocabulary.SILENT) > 2))
    )
