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
from simcluster.matching.evidence.columns.wording import (
    are_related,
    are_variants,
    names_maker,
    on_unrelated_rows,
)
from simcluster.tables import arrow

_MANY = 5  # unrelated titles under one code
_SHORTEST, _LONGEST = 3, 40
_ALIKE = 3  # characters with which two codes of one maker's scheme begin; two letters do too
# A number that a spreadsheet has rounded, such as 5.01E+12.
_ROUNDED = r"^\d[.,]\d+[eE]\+\d+$"


class _Is(IntEnum):
    UNKNOWN = 0
    ONLY = 1  # the same, and on no other row of either table
    SAME = 2
    SAME_BUT_VAGUE = 3  # short enough to be equal by chance, or shared by variants
    IN_TITLE = 4
    IN_TITLE_DESPITE_CODES = 5
    IN_DESCRIPTION = 6
    INSIDE = 7
    SLIP = 8  # one lacks a character of the other
    SIBLING = 9  # another code of the same scheme
    OTHER = 10  # one of the two may be a shop's own number


def _cues(sheet: Sheet) -> list[Cue]:
    same, differ, in_title = "same part number", "part numbers differ", "part number in the other title"
    if sheet.offers:
        cues = {
            _Is.ONLY: Cue(same, 4, floor=-2.5, verdict=Rank.AGREEMENT),
            _Is.SAME: Cue(same, 3.5, floor=-2.5),
            _Is.SAME_BUT_VAGUE: Cue(same, 2),
            _Is.IN_TITLE: Cue(in_title, 3, floor=-2.8),
            _Is.IN_TITLE_DESPITE_CODES: Cue(in_title, 1.5),
            _Is.IN_DESCRIPTION: Cue("part number in the other description", 1),
            _Is.INSIDE: Cue("one part number holds the other", 1.5, floor=-2),
            _Is.SLIP: Cue("part numbers differ by a slip", 1.5, floor=-2.5),
            _Is.SIBLING: Cue(differ, -3, ceiling=CEILING, verdict=-Rank.ATTRIBUTE * sheet.is_pooled),
            _Is.OTHER: Cue(differ, -2.2, ceiling=CEILING + 0.5),
        }
    else:
        cues = {_Is.ONLY: Cue(same, 4, floor=-2.5), _Is.SAME: Cue(same, 4, floor=-2.5)}
        apart = Cue(differ, -4, ceiling=CEILING, verdict=-Rank.ATTRIBUTE, doubted=(0.5, 1))
        cues |= {} if sheet.variants else dict.fromkeys([_Is.INSIDE, _Is.SLIP, _Is.SIBLING, _Is.OTHER], apart)
    return [cues.get(each, Cue()) for each in _Is]


def _no_code() -> str:
    """A pattern for the placeholders, years and sizes that stand in this column too."""
    size = rf"\d{{1,4}}(?:{cells.any_of('size_units')}|[a-z]{{6,}})"
    return rf"^(?:0*|1+|9+|x+|12345\d{{0,5}}|(?:19|20)[0-3]\d|{size})$"


def read_codes(values: pa.Array, *, offers: bool = True) -> tuple[pa.Array, pa.Array, Array]:
    """Cells as squeezed codes; the form in which they are compared; and which cells hold no code.

    One catalogue may number its parts 17 and 18. Among `offers`, such a cell says nothing.
    """
    written = cells.plain(values)
    codes = cells.squeezed(written)
    lengths = cells.lengths_of(codes)
    blank = cells.is_blank(codes) | (lengths > _LONGEST) | cells.matches(values, _ROUNDED)
    blank |= cells.matches(codes, _no_code() if offers else "^(?:0+|x+)$") | (lengths < _SHORTEST * offers)
    # "R-1.5" is not "R-15", nor "AB12+" "AB12". But an O for a 0 and an I for a 1 are slips.
    signed = cells.squeezed(pc.replace_substring_regex(written, r"(\d)[.,](\d)\b|\+", r"\1p\2"))
    data, offsets = arrow.to_strings(signed)
    data = np.frombuffer(data.tobytes().translate(bytes.maketrans(b"oi", b"01")), np.uint8)
    return codes, pc.ascii_ltrim(Strings(data, offsets).to_arrow(), "0"), blank


class Codes(Kind):
    keys: Array
    identifies = is_unique = True

    def __init__(self, sheet: Sheet) -> None:
        values, self._cell = sheet.cells("code")
        codes, self._forgiving, blank = read_codes(values, offers=sheet.offers)
        self._codes, self._written = cells.searchable(codes), cells.searchable(values)
        self._backwards = cells.searchable(pc.utf8_reverse(codes))
        self._key_of_cell = cells.numbered(self._forgiving, blank)
        keys = self._key_of_cell[self._cell]
        super().__init__(sheet, _cues(sheet), np.where(on_unrelated_rows(sheet, keys, _MANY), -1, keys))

        lengths, has_digit = cells.lengths_of(codes), cells.matches(codes, r"\d")
        mixed = has_digit & cells.matches(codes, r"\D")
        self._lengths = lengths[self._cell]
        openings = pc.utf8_slice_codeunits(codes, 0, 2)
        lettered = has_digit & arrow.to_mask(pc.utf8_is_alpha(openings))
        self._openings = cells.numbered(openings, ~lettered)[self._cell]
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
        return cells.searchable(self.sheet.texts("description"))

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
        variants = (self.sheet.title_of_row[left] != self.sheet.title_of_row[right]) & (
            not self.sheet.variants
        )
        variants[variants] = are_variants(self.sheet, left[variants], right[variants])
        vague = variants | ~self._telling[left]
        return np.select([vague, self._unique[left]], [_Is.SAME_BUT_VAGUE, _Is.ONLY], _Is.SAME)

    def _compare_unequal(self, left: Array, right: Array) -> Array:
        one = find(self._codes, self._written, self._cell[left], self._cell[right])
        other = find(self._codes, self._written, self._cell[right], self._cell[left])
        inside = (one.complete & self._findable[left]) | (other.complete & self._findable[right])
        alike = np.minimum(one.lengths, other.lengths) >= _ALIKE
        alike |= (self._openings[left] == self._openings[right]) & (self._openings[left] >= 0)
        slip = (
            self._telling[left]
            & self._telling[right]
            & (abs(self._lengths[left] - self._lengths[right]) == 1)
        )
        slip[slip] = cells.differ_by_a_slip(
            self._codes, self._backwards, self._cell[left[slip]], self._cell[right[slip]]
        )
        return np.select([inside, slip, alike], [_Is.INSIDE, _Is.SLIP, _Is.SIBLING], _Is.OTHER)

    def _compare_with_texts(self, left: Array, right: Array, cues: Array) -> Array:
        """The cues of rows whose codes are not equal, once each code is looked for in the other's text."""
        in_title, described = np.zeros((2, len(left)), bool)
        for rows, others in ((left, right), (right, left)):
            # An accessory's title names the model that it fits, and then its own code says otherwise.
            asked = (self._findable[rows] & (cues != _Is.SIBLING)).nonzero()[0]
            codes, others = self._cell[rows[asked]], others[asked]
            in_title[asked] |= find(self._codes, self.sheet.titles, codes, others).whole
            if self.sheet.count_with("description"):
                described[asked] |= find(self._codes, self._descriptions, codes, others).whole
        unlike = cues == _Is.OTHER
        return np.select(
            [in_title & unlike, in_title, described & (unlike | (cues == _Is.UNKNOWN))],
            [_Is.IN_TITLE_DESPITE_CODES, _Is.IN_TITLE, _Is.IN_DESCRIPTION],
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
        # "Brake Pad Set" may be the title of many parts, and so cannot show that their numbers are wrong.
        forms = self.sheet.title_forms
        vague = (forms[left] == forms[right]) & (
            (np.bincount(forms)[forms[left]] > _MANY) | ~names_maker(self.sheet, left)
        )
        coded = (self.keys[left] >= 0) & (self.keys[right] >= 0) & ~vague
        clear = self.compare(left[coded], right[coded])
        for cue in (_Is.SIBLING, _Is.OTHER):
            self.trust[cue] = reliability(clear == cue, np.ones(1))
        if len(clear) >= FEW and (clear >= _Is.SIBLING).mean() > 0.9:
            rows = (self.keys >= 0).nonzero()[0]
            left, right = self.sheet.pairs_sharing(rows, self.keys[rows])
            if 2 * are_related(self.sheet, left, right).sum() <= len(left):
                self.trust[:] = 0
                self.notes.append(self.ignored("code", "as a shop's own numbers would"))
