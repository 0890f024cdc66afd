"""Options, such as a size or a colour. They count as if they stood in the title."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

import numpy as np

from simcluster.arrays import Array, owners
from simcluster.matching.evidence.columns.kind import CEILING, NEVER, Cue, Kind, Rank
from simcluster.matching.evidence.columns.option_cells import read_options
from simcluster.matching.evidence.columns.sample import FEW, Sample, reliability
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet
from simcluster.matching.evidence.columns.wording import (
    ASPECTS,
    COLOUR,
    PACK,
    Side,
    aspects_of,
    finishes_of,
    line_up,
    union_of,
)
from simcluster.matching.graph import number_rows
from simcluster.text.vocabulary import COUNT, FILLER, NUMBER, QUANTITY, SILENT


class _Is(IntEnum):
    UNKNOWN = 0
    SAME = 1
    COMPLETING = 2  # one title only adds what the other row has as an option
    OTHER_DESPITE_TITLES = 3  # both titles state the size or colour too, and are the better witness
    OTHER_WORD = 4
    OTHER_COLOUR = 5
    OTHER_SIZE = 6
    OTHER_RANGE = 7  # two products have some of their variants in common


def _cues(sheet: Sheet) -> list[Cue]:
    def apart(reason: str, doubted: tuple[float, float] = NEVER) -> Cue:
        cue = Cue(reason, -4, ceiling=CEILING, verdict=-Rank.ATTRIBUTE, doubted=doubted)
        return Cue() if sheet.variants else cue

    return [
        Cue(),
        Cue("", 0.5 * sheet.offers),
        Cue("the same with their options", 0.5, floor=3, verdict=Rank.AGREEMENT),
        Cue("options differ", -1.5) if sheet.offers else apart("options differ"),
        apart("options differ"),
        apart("colours differ"),
        apart("sizes differ"),
        apart("only some variants are shared", doubted=(0.5, 1)),
    ]


class Options(Kind):
    keys: Array
    identifies = True

    def __init__(self, sheet: Sheet) -> None:
        self._reading, self._fields, keys = read_options(sheet)
        super().__init__(sheet, _cues(sheet), keys)
        tokens, line = self._reading.tokens, owners(self._reading.offsets)
        self._finishes = finishes_of(tokens)
        self._aspects = aspects_of(tokens) | COLOUR * (self._finishes != 0)
        # Two sizes are rivals if they measure the same thing. Other words are if they fill the same field.
        self._topics = np.where(tokens["role"] == QUANTITY, self._aspects, self._aspects | self._fields)
        self._topics[(tokens["role"] == FILLER) & (self._aspects != 0)] = PACK
        self._is_pack = (tokens["role"] == QUANTITY) & (self._aspects == PACK)
        size = self._reading.size + 1  # the last entry serves the rows without options
        self._stated = union_of(line, self._aspects | self._fields, size)
        self._finishes_stated = union_of(line, self._finishes, size)
        self._title_aspects = aspects_of(sheet.reading.tokens)
        in_titles = union_of(owners(sheet.reading.offsets), self._title_aspects, sheet.reading.size)
        self._in_title = in_titles[sheet.title_of_row]
        self._has_variants = np.bincount(sheet.heads, minlength=len(sheet)) > 1

    def compare(self, left: Array, right: Array) -> Array:
        here, there = self.keys[left], self.keys[right]
        rivals, agree = np.zeros(len(left), np.int64), (here == there) & (here >= 0)
        both = ((here != there) & (here >= 0) & (there >= 0)).nonzero()[0]
        ranges = np.zeros(len(left), bool)
        rivals[both], agree[both], ranges[both] = self._compare_cells(here[both], there[both])
        ranges &= (rivals != 0) & (self._has_variants[left] | self._has_variants[right])
        despite = (rivals != 0) & (rivals & ~(self._in_title[left] & self._in_title[right]) == 0)

        completing = np.zeros(len(left), bool)
        worded = self.sheet.title_of_row[left] != self.sheet.title_of_row[right]
        asked = (worded & (rivals == 0) & ((here >= 0) | (there >= 0))).nonzero()[0]
        rivals[asked], found, completing[asked] = self._compare_with_titles(left[asked], right[asked])
        # Sharing "new" or "unisex" says nothing.
        agree &= self._stated[here] & self._stated[there] & ASPECTS != 0
        agree[asked] |= found
        return np.select(
            [
                despite,
                ranges,
                rivals & ASPECTS & ~COLOUR != 0,
                rivals & COLOUR != 0,
                rivals != 0,
                completing,
                agree,
            ],
            [
                _Is.OTHER_DESPITE_TITLES,
                _Is.OTHER_RANGE,
                _Is.OTHER_SIZE,
                _Is.OTHER_COLOUR,
                _Is.OTHER_WORD,
                _Is.COMPLETING,
                _Is.SAME,
            ],
        )

    def _compare_cells(self, here: Array, there: Array) -> tuple[Array, Array, Array]:
        """The aspects and fields in which two sets of options differ; whether they share anything; and
        whether they share something in each field in which they differ.
        """
        pair, first = number_rows(here, there)
        here, there = here[first], there[first]
        one, other = line_up(self._reading, self._reading, here, there)
        lacked = [self._lacked(one, there), self._lacked(other, here)]
        topics = one.union(lacked[0], self._topics), other.union(lacked[1], self._topics)
        rivals = topics[0] & topics[1]
        if self.sheet.offers:
            # Two shops may call one finish "black" and "graphite".
            alike = self._finishes_stated[here] & self._finishes_stated[there] != 0
            coloured = one.union(self._finishes[one.tokens] != 0, self._fields) | COLOUR
            rivals &= ~np.where(alike, coloured, 0)
            # A pack of six is not one can.
            contents = one.union(one.shared, self._aspects) & ~PACK & ~COLOUR != 0
            for side in (one, other):
                rivals |= PACK * (contents & (side.total(side.lacked & self._is_pack[side.tokens]) > 0))
        else:
            # In one catalogue "Cotton" is not "Organic Cotton", as it would not be in a title.
            rivals |= one.union(lacked[0], self._fields) & self._stated[there]
            rivals |= other.union(lacked[1], self._fields) & self._stated[here]
        rivals = np.where(rivals & ASPECTS, rivals & ASPECTS, rivals)
        differing = one.union(lacked[0], self._fields) | other.union(lacked[1], self._fields)
        overlap = differing & ~one.union(one.shared & ~lacked[0], self._fields) == 0
        return rivals[pair], (one.total(one.shared) > 0)[pair], overlap[pair]

    def _lacked(self, side: Side, other_lines: Array) -> Array:
        """Which tokens the other side lacks, or has in another place: 30 by 32 is not 32 by 30."""
        tokens, fields = self._reading.tokens[side.tokens], self._fields[side.tokens]
        elsewhere = side.shared & (self._fields[side.partners.clip(0, len(self._fields) - 1)] != fields)
        moved = elsewhere & (self._stated[other_lines[side.pairs]] & fields != 0)
        measures = (side.shared & (tokens["role"] >= NUMBER) & (tokens["dimension"] != COUNT)).nonzero()[0]
        earlier, later = measures[:-1], measures[1:]
        swapped = (side.pairs[earlier] == side.pairs[later]) & (fields[earlier] == fields[later])
        swapped &= side.partners[earlier] > side.partners[later]
        moved[later[swapped]] = True
        # In a cell of one word, "Lined" is more likely another value than a slip for "Linen".
        return side.lacked | np.where(tokens["role"] >= NUMBER, moved, side.respelt)

    def _compare_with_titles(self, left: Array, right: Array) -> tuple[Array, Array, Array]:
        """The aspects in which a row's options differ from the other's title; whether that title has one of
        them; and whether the titles differ only in what the options supply.
        """
        rivals, (found, partly) = np.zeros(len(left), np.int64), np.zeros((2, len(left)), bool)
        supplied = []
        for rows, others in ((right, left), (left, right)):
            asked = (self.keys[rows] >= 0).nonzero()[0]
            # Most titles neither have one of the options nor state a rival, and need no closer look.
            options = next(self._line_up_with_titles(rows[asked], others[asked]))
            rivalled = (
                self._stated[self.keys[rows[asked]]]
                & self._in_title[others[asked]]
                & ~self._in_title[rows[asked]]
            )
            asked = asked[(options.total(options.shared) > 0) | (rivalled != 0)]
            rows, others = rows[asked], others[asked]
            options, title = self._line_up_with_titles(rows, others)
            # "Navy Blue" is not all there in "Blue", nor "6 x 330 ml" in "330ml".
            split = options.union(options.shared, self._fields) & options.union(options.lacked, self._fields)
            partly[asked] |= split != 0
            rivals[asked] |= self._rivals_in_title(options, title, rows, others, split)
            new = self._aspects[options.tokens] & self._in_title[rows[options.pairs]] == 0
            found[asked] |= options.total(options.shared & new) > 0
            is_word = self.sheet.reading.tokens["role"][title.tokens] < NUMBER
            supplied.append(_token_keys(asked, title)[title.shared & ~(title.respelt & is_word)])
        asked = (found & ~partly).nonzero()[0]
        completing = np.zeros(len(left), bool)
        completing[asked] = self._differ_only_in(supplied, asked, left, right)
        return rivals, found, completing

    def _line_up_with_titles(self, rows: Array, titled: Array) -> Iterator[Side]:
        """The options of each of `rows` against the title of the row beside it."""
        return line_up(self._reading, self.sheet.reading, self.keys[rows], self.sheet.title_of_row[titled])

    def _rivals_in_title(self, options: Side, title: Side, rows: Array, others: Array, split: Array) -> Array:
        """The aspects in which the options of `rows` differ from the titles of `others`."""
        rivals = options.union(options.lacked, self._aspects) & title.union(title.lacked, self._title_aspects)
        rivals &= ~options.union(options.shared, self._aspects)
        if self.sheet.offers:
            alike = (
                self._title_finishes[self.sheet.title_of_row[others]] & self._finishes_stated[self.keys[rows]]
            )
            rivals &= ~np.where(alike, COLOUR, 0)
        packed = options.union(options.lacked & self._is_pack[options.tokens], self._fields) & split != 0
        rivals |= PACK * packed & ~self._in_title[others]
        # What both titles state, or both rows' options, has been compared already.
        return rivals & ~self._in_title[rows] & ~self._stated[self.keys[others]]

    def _differ_only_in(self, supplied: list[Array], asked: Array, left: Array, right: Array) -> Array:
        """Whether the `asked` pairs' titles differ in some `supplied` tokens, and in no others."""
        titles, title_of_row = self.sheet.reading, self.sheet.title_of_row
        sides = [*line_up(titles, titles, title_of_row[left[asked]], title_of_row[right[asked]])]
        covered, left_over = np.zeros((2, len(asked)), np.int64)
        for side, keys in zip(sides, supplied, strict=True):
            lacked = (side.lacked | side.respelt) & (titles.tokens["role"][side.tokens] != FILLER)
            given = np.isin(_token_keys(asked, side), keys)
            covered, left_over = covered + side.total(lacked & given), left_over + side.total(lacked & ~given)
        return (covered > 0) & (left_over == 0) & (sides[0].total(sides[0].shared) > 0)

    @cached_property
    def _title_finishes(self) -> Array:
        titles = self.sheet.reading
        coloured = (self._title_aspects & COLOUR).nonzero()[0]
        return union_of(owners(titles.offsets)[coloured], finishes_of(titles.tokens[coloured]), titles.size)

    def propose(self, rows: Array) -> Pairs:
        """Rows that have the same words once their options are added to their titles."""
        titles, title_of_row = self.sheet.reading, self.sheet.title_of_row
        words = np.zeros(titles.size, np.uint64)
        np.add.at(words, owners(titles.offsets), _hashes(titles.tokens))
        words = words[title_of_row[rows]]
        asked = (self.keys[rows] >= 0).nonzero()[0]
        options = next(self._line_up_with_titles(rows[asked], rows[asked]))
        added = _hashes(self._reading.tokens)[options.tokens[options.lacked]]
        np.add.at(words, asked[options.pairs[options.lacked]], added)
        return self.sheet.pairs_sharing(
            rows, np.where(words == 0, -1, np.unique(words, return_inverse=True)[1])
        )

    def calibrate(self, sample: Sample) -> None:
        """Variants share their titles, so only titles that state the size can show that the column is wrong.
        Two shops may also use other words, or another language, for all their options.
        """
        if not self.sheet.offers:
            return
        left, right = sample.clear
        stated = self._stated[self.keys[left]] & self._stated[self.keys[right]]
        clear = self.compare(left, right)
        checked = stated & self._in_title[left] & self._in_title[right] != 0
        self.trust[:] = reliability(clear[checked] == _Is.OTHER_DESPITE_TITLES, np.ones(1))
        compared = clear[stated != 0]
        if not self.sheet.is_pooled and len(compared) >= FEW and (compared == _Is.OTHER_WORD).mean() > 0.95:
            self.trust[_Is.OTHER_WORD] = 0


def _hashes(tokens: Array) -> Array:
    return np.where((tokens["role"] < SILENT) & (tokens["role"] != FILLER), tokens["stem"], np.uint64(0))


def _token_keys(pairs: Array, side: Side) -> Array:
    """One integer for each token of each of these pairs."""
    return pairs[side.pairs].astype(np.int64) << 32 | side.tokens
