"""Part numbers. They count strongly either way, also when one is found in the other row's text."""

from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, Strings, owners
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.cells import Cells, find
from simcluster.matching.evidence.columns.kind import CEILING, Cue, Kind, Rank
from simcluster.matching.evidence.columns.sample import FEW, Sample, reliability
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet, joined, pairs_between
from simcluster.matching.evidence.columns.wording import are_related, are_variants, on_unrelated_rows
from simcluster.tables import arrow

_MANY = 5  # unrelated titles under one code
_SHORTEST, _LONGEST = 3, 40
_ALIKE = 3  # characters with which two codes of one maker's scheme begin
# Sizes, years and numbers that a spreadsheet has rounded stand in this column too.
_NO_CODE = (
    r"^(?:0*|1+|9+|x+|12345\d{0,5}|(?:19|20)[0-3]\d|\d{1,4}(?:[gmt]b|[mc]m|ml|kg|in|inch|pk|pack|pcs|ft|oz))$"
)
_ROUNDED = r"^\d[.,]\d+[eE]\+\d+$"


class _Is(IntEnum):
    UNKNOWN = 0
    ONLY = 1  # the same, and on no other title of either table
    SAME = 2
    SAME_BUT_VAGUE = 3  # short enough to be equal by chance, or shared by variants
    IN_TITLE = 4
    INSIDE = 5
    IN_DESCRIPTION = 6
    SIBLING = 7  # another code of the same scheme
    SIBLING_IN_TITLE = 8
    OTHER = 9  # one of the two may be a shop's own number


_AGREEING = [_Is.ONLY, _Is.SAME, _Is.SAME_BUT_VAGUE, _Is.IN_TITLE, _Is.INSIDE, _Is.IN_DESCRIPTION]


def _cues(sheet: Sheet) -> list[Cue]:
    same, differ = "same part number", "part numbers differ"
    if sheet.offers:
        sibling = Cue(differ, -3, ceiling=CEILING, verdict=-Rank.ATTRIBUTE * sheet.is_pooled)
        other = Cue(differ, -1.5, ceiling=CEILING + 1)
    else:
        apart = Cue(differ, -4, ceiling=CEILING, verdict=-Rank.ATTRIBUTE, doubted=(0.5, 1))
        sibling = other = Cue() if sheet.variants else apart
    return [
        Cue(),
        Cue(same, 4, floor=-2.5, verdict=Rank.CODE * sheet.offers),
        Cue(same, 4, floor=-2.5),
        Cue(same, 2 * sheet.offers),
        Cue("part number in the other title", 3, floor=-3.5) if sheet.offers else Cue(),
        Cue("one part number holds the other", 1) if sheet.offers else other,
        Cue("part number in the other description", 1.5) if sheet.offers else Cue(),
        sibling,
        Cue("the other title has another part number", -1) if sheet.offers else Cue(),
        other,
    ]


def read_codes(values: pa.Array) -> tuple[pa.Array, pa.Array, Array]:
    """Cells as squeezed codes; the same without the slips of typing; and which cells hold no code."""
    codes = cells.squeezed(cells.plain(values))
    lengths = cells.lengths_of(codes)
    blank = cells.is_blank(codes) | (lengths < _SHORTEST) | (lengths > _LONGEST)
    blank |= cells.matches(codes, _NO_CODE) | cells.matches(values, _ROUNDED)
    strings = arrow.to_strings(codes)
    data = np.frombuffer(strings.data.tobytes().translate(bytes.maketrans(b"oi", b"01")), np.uint8)
    return codes, pc.ascii_ltrim(Strings(data, strings.offsets).to_arrow(), "0"), blank


class Codes(Kind):
    keys: Array
    identifies = True

    def __init__(self, sheet: Sheet) -> None:
        values, self._cell = sheet.cells("code")
        codes, self._forgiving, blank = read_codes(values)
        self._codes, self._written = cells.searchable(codes), cells.searchable(values)
        self._key_of_cell = cells.numbered(self._forgiving, blank)
        keys = self._key_of_cell[self._cell]
        super().__init__(sheet, _cues(sheet), np.where(on_unrelated_rows(sheet, keys, _MANY), -1, keys))

        lengths, has_digit = cells.lengths_of(codes), cells.matches(codes, r"\d")
        mixed = has_digit & cells.matches(codes, r"\D")
        self._lengths = lengths[self._cell]
        # Which rows' codes are too long to be equal by chance, and which can be told from a title's words.
        self._telling = (lengths >= np.where(mixed, 5, 7))[self._cell] & has_digit[self._cell]
        self._findable = (
            (lengths >= np.where(mixed, 4, 5))[self._cell] & has_digit[self._cell] & (self.keys >= 0)
        )
        counts = [np.bincount(self.keys[sheet.table_of_row == table] + 1) for table in (0, 1)]
        repeated = np.concatenate([(count > 1).nonzero()[0] - 1 for count in counts[sheet.queries :]])
        self._unique = ~np.isin(self.keys, repeated) & (not sheet.is_pooled)

    @cached_property
    def _descriptions(self) -> Strings:
        return cells.searchable(self.sheet.column(lambda roles: roles.columns.get("description", [None])[0]))

    def compare(self, left: Array, right: Array) -> Array:
        cues = np.zeros(len(left), np.int8)
        here, there = self.keys[left], self.keys[right]
        same = ((here == there) & (here >= 0)).nonzero()[0]
        cues[same] = self._compare_equal(left[same], right[same])
        both = ((here != there) & (here >= 0) & (there >= 0)).nonzero()[0]
        cues[both] = self._compare_unequal(left[both], right[both])
        if self.sheet.offers:
            rest = (here != there).nonzero()[0]
            cues[rest] = self._compare_with_texts(left[rest], right[rest], cues[rest])
        return cues

    def _compare_equal(self, left: Array, right: Array) -> Array:
        variants = are_variants(self.sheet, left, right) & (not self.sheet.variants)
        vague = variants | ~self._telling[left]
        return np.select([vague, self._unique[left]], [_Is.SAME_BUT_VAGUE, _Is.ONLY], _Is.SAME)

    def _compare_unequal(self, left: Array, right: Array) -> Array:
        one = find(self._codes, self._written, self._cell[left], self._cell[right])
        other = find(self._codes, self._written, self._cell[right], self._cell[left])
        inside = (one.complete & self._findable[left]) | (other.complete & self._findable[right])
        alike = np.minimum(one.lengths, other.lengths) >= _ALIKE
        return np.select([inside, alike], [_Is.INSIDE, _Is.SIBLING], _Is.OTHER)

    def _compare_with_texts(self, left: Array, right: Array, cues: Array) -> Array:
        """The cues of rows whose codes are not equal, once each code is looked for in the other's text."""
        in_title, near, described = np.zeros((3, len(left)), bool)
        for rows, others in ((left, right), (right, left)):
            asked = self._findable[rows].nonzero()[0]
            rows, others = rows[asked], others[asked]
            found = find(self._codes, self.sheet.titles, self._cell[rows], others)
            in_title[asked] |= found.whole
            near[asked] |= ~found.complete & (
                found.lengths >= np.maximum(_ALIKE + 1, self._lengths[rows] // 2)
            )
            if self.sheet.count_with("description"):
                described[asked] |= find(self._codes, self._descriptions, self._cell[rows], others).whole
        # An accessory's title names the model that it fits, and then its own code says otherwise.
        open_ = cues != _Is.SIBLING
        return np.select(
            [in_title & open_, cues == _Is.INSIDE, described & open_, near & open_],
            [
                np.where(cues == _Is.OTHER, _Is.INSIDE, _Is.IN_TITLE),
                cues,
                _Is.IN_DESCRIPTION,
                _Is.SIBLING_IN_TITLE,
            ],
            cues,
        )

    def propose(self, rows: Array) -> Pairs:
        pairs = [self.sheet.pairs_sharing(rows, self.keys[rows])]
        coded = rows[self._findable[rows]]
        if self.sheet.offers and len(coded):
            naming, keys = self._mentions(rows)
            side = self.sheet.table_of_row
            for table in range(len(self.sheet.tables)):
                asking, asked = coded[side[coded] == table], (side[naming] != table) | self.sheet.is_pooled
                pairs.append(pairs_between(asking, self.keys[asking], naming[asked], keys[asked]))
        return joined(pairs)

    def _mentions(self, rows: Array) -> tuple[Array, Array]:
        """Each row whose title has a word that is some row's code, and that code's key."""
        words = pc.ascii_split_whitespace(self.sheet.titles.to_arrow().take(arrow.to_arrow(rows)))
        distinct = Cells.of(words.values)
        known = len(self._forgiving)
        places = Cells.of(pa.concat_arrays([self._forgiving, read_codes(distinct.values)[1]])).of_row[known:]
        keys = np.where(places <= self._key_of_cell.max(), places, -1)[distinct.of_row]
        return rows[owners(np.from_dlpack(words.offsets))[keys >= 0]], keys[keys >= 0]

    def calibrate(self, sample: Sample) -> None:
        """Among offers, a column of the shops' own numbers differs where the titles are clearly one."""
        if not self.sheet.offers:
            return
        left, right = sample.clear
        coded = (self.keys[left] >= 0) & (self.keys[right] >= 0)
        clear = self.compare(left[coded], right[coded])
        agreeing = np.isin(clear, _AGREEING)
        self.trust[_Is.OTHER] = reliability(clear == _Is.OTHER, np.ones(1))
        if len(clear) >= FEW and agreeing.mean() < 0.1:
            rows = (self.keys >= 0).nonzero()[0]
            left, right = self.sheet.pairs_sharing(rows, self.keys[rows])
            if 2 * are_related(self.sheet, left, right).sum() <= len(left):
                self.trust[[_Is.ONLY, _Is.SAME, _Is.SAME_BUT_VAGUE, _Is.INSIDE, _Is.SIBLING, _Is.OTHER]] = 0
