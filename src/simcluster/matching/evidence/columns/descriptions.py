"""Descriptions, among offers. A word that one title adds may stand in the other row's description."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, gather, offsets_of, owners
from simcluster.kernels import kernel, step
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.cells import FOLDED, find
from simcluster.matching.evidence.columns.kind import Cue, Kind
from simcluster.matching.evidence.columns.sample import FEW, Sample
from simcluster.matching.evidence.columns.sheet import Sheet
from simcluster.matching.graph import number_rows
from simcluster.tables import arrow

_MOST_WORDS = 160  # of a text
_SHORTEST_CODE = 6
_STEM = 6  # letters of a word that count, so that its ending does not
_SHORTEST_DESCRIPTION = 4  # words
_CHECKED = 300  # descriptions
_OPENING = 60  # characters. Further on, a description also names the models that a thing fits.
_RARE = 0.02  # the share of titles that may hold a telling word
_EXPLAINED = 0.3  # the share of the added words that the other description must have

# The first three cues are for pairs whose descriptions do not explain the words that the titles add. They
# lack none, one, or more of the telling words. The next three are the same for pairs that are explained.
_CUES = [
    Cue(),
    Cue("", -0.5),
    Cue("the descriptions differ", -0.7),
    Cue("the description has the other title's words", 1.2, floor=-2.5),
    Cue("", 0.7),
    Cue("", 0.2),
    Cue("the description opens with the other title's code", 2.5, floor=-2),
]


class _Words(NamedTuple):
    hashes: Array  # uint32
    offsets: Array  # of each row's words


class Descriptions(Kind):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet, _CUES)
        self._titles = _words_of(pa.concat_arrays([rows.titles.to_arrow() for rows in sheet.tables]))
        self._texts = _words_of(sheet.texts("description"))
        self.details = cells.Cells.of(sheet.texts("description")).of_row
        self._codes = cells.searchable(_last_codes(sheet.titles.to_arrow()))
        self._openings = cells.searchable(pc.utf8_slice_codeunits(sheet.texts("description"), 0, _OPENING))
        words = number_rows(self._titles.hashes.astype(np.int64))[0]
        self._rare = (np.bincount(words)[words] <= _RARE * len(sheet)) & (not sheet.queries)

    def _count(self, rows: Array, others: Array) -> Array:
        counts = np.zeros((len(rows), 3), np.int32)
        _count_added(
            self._titles, self._texts, self._rare, rows.astype(np.int64), others.astype(np.int64), counts
        )
        return counts

    def compare(self, left: Array, right: Array) -> Array:
        added, found, missed = (self._count(left, right) + self._count(right, left)).T
        cues = 3 * ((found > 0) & (found >= _EXPLAINED * added)) + missed.clip(max=2)
        for rows, others in ((left, right), (right, left)):
            named = find(self._codes, self._openings, rows, others).whole.nonzero()[0]
            named = named[~find(self._codes, self.sheet.titles, rows[named], others[named]).complete]
            cues[named] = len(_CUES) - 1
        return cues

    def calibrate(self, sample: Sample) -> None:
        """A real description has more of its own title's words than of a stranger's."""
        rows, strangers = sample.random
        described = np.diff(self._texts.offsets)[rows] >= _SHORTEST_DESCRIPTION
        rows, strangers = rows[described], strangers[described]
        if len(np.unique(rows)) >= FEW:
            self.trust[:] = self._count_shared(rows, rows) > 2 * self._count_shared(strangers, rows)

    def _count_shared(self, titled: Array, described: Array) -> int:
        """How many words of these titles stand in the descriptions beside them."""
        keys = []
        for words, rows in ((self._titles, titled), (self._texts, described)):
            positions, offsets = gather(words.offsets, rows[:_CHECKED])
            keys.append(owners(offsets).astype(np.int64) << 32 | words.hashes[positions])
        return int(np.isin(*keys).sum())


def _last_codes(titles: pa.Array) -> pa.Array:
    """Each plain title's last word that begins with a letter and has two digits or more, squeezed."""
    codes = cells.squeezed(
        pc.replace_substring_regex(titles, r"(?s)^(?:.*\s([a-z]\S*\d\d\S*))?.*", r"\1", max_replacements=1)
    )
    return pc.if_else(arrow.to_arrow(cells.lengths_of(codes) >= _SHORTEST_CODE), codes, arrow.scalar(""))


def _words_of(texts: pa.Array) -> _Words:
    strings = cells.searchable(pc.utf8_lower(texts))
    room = np.minimum(np.diff(strings.offsets) // 2 + 1, _MOST_WORDS).sum()
    hashes, counts = np.empty(room, np.uint32), np.zeros(strings.size, np.int64)
    _hash_words(strings, hashes, counts)
    return _Words(hashes[: counts.sum()].copy(), offsets_of(counts))


@kernel
def _hash_words(texts: Any, hashes: Array, counts: Array) -> None:
    """Hash each text's words of three or more letters, and its numbers of two or more digits."""
    written = 0
    for text in range(len(counts)):
        value, length, in_number = 0, 0, False
        for at in range(texts.offsets[text], texts.offsets[text + 1] + 1):
            byte = FOLDED[texts.data[at]] if at < texts.offsets[text + 1] else 0
            is_digit = ord("0") <= byte <= ord("9")
            if byte == 0 or is_digit != in_number:
                if length + in_number >= 3:
                    hashes[written], written = value, written + 1
                    counts[text] += 1
                if counts[text] == _MOST_WORDS:
                    break
                value, length, in_number = 0, 0, is_digit
            length += byte != 0 and byte & 0xC0 != 0x80  # the later bytes of a letter do not count
            if byte != 0 and (is_digit or length <= _STEM):
                value = (value * 16_777_619 + byte) & 0xFFFFFFFF


@step
def _holds(words: Any, row: int, word: int) -> bool:
    count = 0
    for other in words.hashes[words.offsets[row] : words.offsets[row + 1]]:
        count += other == word
    return count > 0


@kernel
def _count_added(titles: Any, texts: Any, rare: Array, rows: Array, others: Array, counts: Array) -> None:
    """Count the words that each row's title adds to the other's, those of them that the other's description
    has, and the rare ones that it lacks though the row's own description has them.
    """
    for pair in range(len(rows)):
        row, other = rows[pair], others[pair]
        is_described = texts.offsets[other + 1] - texts.offsets[other] >= _SHORTEST_DESCRIPTION
        for at in range(titles.offsets[row], titles.offsets[row + 1]):
            word = titles.hashes[at]
            if not _holds(titles, other, word):
                counts[pair, 0] += 1
                if is_described and _holds(texts, other, word):
                    counts[pair, 1] += 1
                elif is_described and rare[at] and _holds(texts, row, word):
                    counts[pair, 2] += 1
