"""Brands. Plainly different ones are two products, but the column may also name sellers or be noise."""

from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array
from simcluster.matching.evidence.columns import cells
from simcluster.matching.evidence.columns.cells import find
from simcluster.matching.evidence.columns.kind import CEILING, NEVER, Cue, Kind, Rank
from simcluster.matching.evidence.columns.sample import FEW, Sample, reliability
from simcluster.matching.evidence.columns.sheet import Sheet
from simcluster.matching.evidence.columns.wording import names_maker
from simcluster.matching.graph import number_rows
from simcluster.tables import arrow

_LEAST_NAMED = 0.1  # the share of titles that name their row's brand, in a column of real brands
_SHORTEST_WITH_SLIP = 6


class _Is(IntEnum):
    UNKNOWN = 0
    SAME = 1
    IN_TITLE = 2
    ONLY_IN_OTHER_TITLE = 3  # it explains a word that the row's own title lacks
    OTHER = 4
    OTHER_VENDOR = 5  # perhaps only the sellers differ


class Brands(Kind):
    keys: Array

    def __init__(self, sheet: Sheet) -> None:
        values, self._cell = sheet.cells("brand")
        words = _without_company_words(values)
        names = cells.squeezed(words)
        blank = cells.is_blank(names) | cells.is_listed(names, "no_brand")
        blank |= cells.is_listed(cells.squeezed(cells.plain(values)), "no_brand")
        self._words, self._names = cells.searchable(words), cells.searchable(names)
        self._backwards = cells.searchable(pc.utf8_reverse(names))
        self._initials = cells.searchable(pc.replace_substring_regex(words, r"(\S)\S*\s*", r"\1"))
        self._lengths, self._latin = cells.lengths_of(names), arrow.to_mask(pc.string_is_ascii(names))
        self._sells = cells.matches(words, f"(?:^| ){cells.any_of('seller')}(?: |$)")[self._cell]
        self._is_vendor = np.array([roles.may_name_sellers for roles in sheet.roles])[sheet.table_of_row]

        parts = -Rank.ATTRIBUTE * (sheet.is_pooled or not sheet.offers)
        cues = [
            Cue(),
            Cue("", 0.3 * sheet.offers),
            Cue("", 0.3 * sheet.offers),
            Cue("", 0.8 * sheet.offers),
            Cue(
                "brands differ",
                -3,
                ceiling=CEILING,
                verdict=parts,
                doubted=(0.99, 1) if self._is_vendor.any() else NEVER,
            ),
            Cue("vendors differ", doubted=NEVER if sheet.offers else (0.5, 1)),
        ]
        super().__init__(sheet, cues, cells.numbered(names, blank)[self._cell])

    def compare(self, left: Array, right: Array) -> Array:
        here, there = self.keys[left], self.keys[right]
        cues = np.where((here == there) & (here >= 0), _Is.SAME, _Is.UNKNOWN).astype(np.int8)
        both = (here >= 0) & (there >= 0)
        asked = ((here != there) & (both | self.sheet.offers)).nonzero()[0]
        named = self._is_in_title(left[asked], right[asked]) | self._is_in_title(right[asked], left[asked])
        cues[asked[named]] = _Is.IN_TITLE
        for rows, others in ((left, right), (right, left)) if self.sheet.offers else ():
            unnamed = ((cues > 0) & (self.keys[rows] >= 0) & ~self._in_own_title[rows]).nonzero()[0]
            cues[unnamed[self._is_in_title(rows[unnamed], others[unnamed])]] = _Is.ONLY_IN_OTHER_TITLE

        asked = asked[~named & both[asked]]
        left, right = left[asked], right[asked]
        one, other = self._cell[left], self._cell[right]
        by_vendor = self._may_be_seller(left) | self._may_be_seller(right)
        cues[asked] = np.select(
            [self._are_akin(one, other), self._latin[one] != self._latin[other], by_vendor],
            [_Is.SAME, _Is.UNKNOWN, _Is.OTHER_VENDOR],
            _Is.OTHER,
        )
        return cues

    def _is_in_title(self, rows: Array, titled: Array) -> Array:
        """Whether the brand of each of `rows` stands in the title of the row beside it."""
        found = np.zeros(len(rows), bool)
        asked = (self.keys[rows] >= 0).nonzero()[0]
        found[asked] = find(self._names, self.sheet.titles, self._cell[rows[asked]], titled[asked]).whole
        return found

    @cached_property
    def _in_own_title(self) -> Array:
        rows = np.arange(len(self.sheet))
        return self._is_in_title(rows, rows)

    def _are_akin(self, one: Array, other: Array) -> Array:
        """Whether two cells name one maker: one is a part of the other, its initials, or a slip."""
        pair, first = number_rows(one, other)
        one, other = one[first], other[first]
        akin = cells.differ_by_a_slip(self._names, self._backwards, one, other)
        akin &= np.minimum(self._lengths[one], self._lengths[other]) >= _SHORTEST_WITH_SLIP
        for short, long in ((one, other), (other, one)):
            for texts in (self._words, self._initials):
                akin |= find(self._names, texts, short, long).whole & (self._lengths[short] > 1)
        return akin[pair]

    def _may_be_seller(self, rows: Array) -> Array:
        """A vendor is taken for the maker if the title names it, or names no maker or model at all."""
        unsure = self._is_vendor[rows]
        rows = rows[unsure]
        unsure[unsure] = ~self._in_own_title[rows] & (self._sells[rows] | names_maker(self.sheet, rows))
        return unsure

    def calibrate(self, sample: Sample) -> None:
        """Equal titles of two brands are common, as with "Strawberry Jam". So only titles that name their
        maker can show that the column is wrong. A "vendor" column is given less credit.
        """
        are_brands = self._in_own_title.sum() >= _LEAST_NAMED * (self.keys >= 0).sum()
        if are_brands and not self.sheet.offers:
            return
        left, right = sample.clear
        chosen = names_maker(self.sheet, left) | self._in_own_title[left] | self._in_own_title[right]
        if not are_brands:
            chosen |= self._is_vendor[left] | self._is_vendor[right]
        clear, random = self._differ(left[chosen], right[chosen]), self._differ(*sample.random)
        trust = reliability(clear, random)
        if trust == 0 or self.sheet.offers:
            self.trust[:] = trust
        if trust == 0:
            self.notes.append(self.ignored("brand", "as sellers would"))
        elif len(clear) >= FEW and are_brands:
            self._is_vendor &= self._sells  # the column has shown that it names makers

    def _differ(self, left: Array, right: Array) -> Array:
        """For the pairs in which both rows have a brand, whether those differ."""
        filled = (self.keys[left] >= 0) & (self.keys[right] >= 0)
        return self.compare(left[filled], right[filled]) >= _Is.OTHER


def _without_company_words(values: pa.Array) -> pa.Array:
    """Plain words between single spaces: "FERNHILL Ltd." is "fernhill". A name is never left empty."""
    undotted = pc.replace_substring_regex(cells.plain(values), r"\b([a-z])\.|'", r"\1")
    words = pc.utf8_trim_whitespace(pc.replace_substring_regex(undotted, r"[^\pL\pN\pM]+", " "))
    ending = "|".join([cells.any_of("company"), *cells.words()["company_phrases"]])
    bare = pc.replace_substring_regex(words, f"(?: (?:{ending}))+$", "")
    return pc.replace_substring_regex(bare, f"^{cells.any_of('articles')} ", "")
