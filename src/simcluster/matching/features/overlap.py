"""What two offers share and lack, for the decider that lets wording differ."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import as_int, kernel, step
from simcluster.matching.align.alignment import Alignment, Title, sides, stem_bit
from simcluster.matching.align.likeness import CUT_SHORT, EQUAL, IGNORED, LACKED, common_start
from simcluster.matching.features.differences import COMMON_CODE
from simcluster.matching.features.table import HEAVIER, LIGHTER, Shared, Side
from simcluster.matching.rules.replacement import count_replaced
from simcluster.text.reading import Reading
from simcluster.text.tokens import BREAK
from simcluster.text.vocabulary import COLOUR, CONTINUES_CODE, EDITION, ENGLISH, IN_CODE, NUMBER, QUANTITY

_MOST_LETTERS = 400
_SHORTEST_CODE = 3
_TRIGRAMS, _BIGRAMS = 4096, 1024  # slots in their hash tables


class _Grams(NamedTuple):
    """The runs of two and three letters in one title.

    Each title's letters are numbered on from the last title's, so the tables never need clearing.
    """

    trigrams: Array  # by hash: the number of the first letter of the last title that held it
    bigrams: Array  # by hash: the number of the letter at which it last began
    earlier: Array  # for each place in the title: the number at which its bigram began before


def measure_overlap(left: Reading, right: Reading, alignment: Alignment, features: Array) -> None:
    """Fill in the `Shared` and `Side` columns that the two titles settle."""
    grams = _Grams(*(np.zeros(size, np.int64) for size in (_TRIGRAMS, _BIGRAMS, _MOST_LETTERS)))
    _measure(left, right, alignment, features, grams)


@step
def _with_own_letters(title: Title) -> Title:
    tokens, letters, marks, partners = title.tokens, title.letters, title.marks, title.partners
    begin = as_int(tokens[0].start) if len(tokens) else 0
    end = as_int(tokens[-1].start) + tokens[-1].length if len(tokens) else 0
    return Title(tokens, letters[begin : min(end, begin + _MOST_LETTERS)], marks, partners, title.unread)


@step
def _trigram(letters: Array, at: int) -> int:
    return (as_int(letters[at]) * 1543 + as_int(letters[at + 1]) * 71 + letters[at + 2]) & (_TRIGRAMS - 1)


@step
def _bigram(letters: Array, at: int) -> int:
    return (as_int(letters[at]) * 37 + letters[at + 1]) & (_BIGRAMS - 1)


@step
def _note_grams(letters: Array, grams: _Grams, origin: int) -> None:
    """Fill `grams` for a title whose first letter has the number `origin`."""
    for at in range(len(letters) - 2):
        grams.trigrams[_trigram(letters, at)] = origin
    for at in range(len(letters) - 1):
        slot = _bigram(letters, at)
        grams.earlier[at], grams.bigrams[slot] = grams.bigrams[slot], origin + at


@step
def _follows(partners: Array, at: int) -> bool:
    """Whether a token follows the one before it in the other title too."""
    onward = partners[at] - partners[at - 1]
    return (partners[at - 1] >= 0) & (onward >= 0) & (onward <= 1)


@step
def _begins(title: Title, at: int, opening: Array) -> bool:
    """Whether a token that is otherwise unaccounted for begins with these letters."""
    tokens, letters, marks = title.tokens, title.letters, title.marks
    start = as_int(tokens[at].start) - tokens[0].start
    return marks[at] == LACKED and common_start(letters[start:], opening) == len(opening)


@step
def _longest_piece(code: Array, letters: Array, grams: _Grams, origin: int) -> tuple[int, int]:
    """The start and length of the longest piece of `code`, of two letters or more, that `letters` holds."""
    best_start, best = 0, 0
    for start in range(len(code)):
        if len(code) - start <= max(best, 1):
            break
        at = grams.bigrams[_bigram(code, start)] - origin
        while at >= 0:
            length = common_start(code[start:], letters[at:])
            if length > max(best, 1):
                best_start, best = start, length
            at = grams.earlier[at] - origin
    return best_start, best


@step
def _may_name_a_model(code: Any) -> bool:
    """A code that very many titles hold is a standard or a tariff number."""
    holders = as_int(code[0].titles)
    for token in code[1:]:
        holders = min(holders, as_int(token.pair_titles if token.pair_titles else token.titles))
    return holders < COMMON_CODE


@step
def _measure_codes(one: Title, other_letters: Array, row: Array, grams: _Grams, origin: int) -> None:
    """Look for each code of `one` in the other title. The main code is the one with the rarest parts."""
    tokens, letters = one.tokens, one.letters
    first, heaviest = 0, 0.0
    while first < len(tokens):
        stop, weight, numbered = first + 1, np.float64(tokens[first].weight), tokens[first].role == NUMBER
        while stop < len(tokens) and tokens[stop].flags & CONTINUES_CODE:
            token = tokens[stop]
            stop, weight, numbered = stop + 1, weight + token.weight, numbered or token.role == NUMBER
        is_model = numbered and _may_name_a_model(tokens[first:stop])
        begin = as_int(tokens[first].start) - tokens[0].start
        code = letters[begin : as_int(tokens[stop - 1].start) + tokens[stop - 1].length - tokens[0].start]
        first = stop
        if not is_model or len(code) < _SHORTEST_CODE:
            continue
        start, length = _longest_piece(code, other_letters, grams, origin)
        row[Side.CODES] += 1
        row[Side.LONGEST_CODE_FOUND] = max(row[Side.LONGEST_CODE_FOUND], length)
        row[Side.BEST_CODE_SHARE] = max(row[Side.BEST_CODE_SHARE], length / max(len(code), 5))
        if weight > heaviest:
            heaviest, digits = weight, 0
            for at in range(len(code)):
                digits += ord("0") <= code[at] <= ord("9") and not start <= at < start + length
            row[Side.MAIN_CODE_LENGTH], row[Side.MAIN_CODE_SHARE] = len(code), length / len(code)
            row[Side.MAIN_CODE_LACKED_DIGITS], row[Side.MAIN_CODE_WEIGHT] = digits, weight
            row[Side.MAIN_CODE_LACKED_TAIL] = len(code) - start - length


@step
def _measure_side(one: Title, other: Title, row: Array, grams: _Grams, origin: int) -> None:
    tokens, letters, marks, partners = one.tokens, one.letters, one.marks, one.partners
    others, other_letters = other.tokens, other.letters
    covered, phrases, covered_phrases, opening, covered_opening = 0.0, 1e-9, 0.0, 1e-9, 0.0
    held = 0
    for there in range(len(others)):
        held |= stem_bit(others[there])
    for at in range(len(tokens)):
        token, mark = tokens[at], marks[at]
        if mark == IGNORED:
            continue
        share = 0.0 if mark == LACKED else 0.6 if mark == CUT_SHORT else 1.0
        for there in range(len(others) if mark == LACKED and held & stem_bit(token) else 0):
            if others[there].stem == token.stem:  # a repeated word
                share = 1.0
        for there in range(len(others) if at == len(tokens) - 1 and share == 0 else 0):
            if _begins(other, there, letters[-as_int(token.length) :]):
                share = 0.6  # the title was cut short
        if row[Side.WORDS] == 0:
            row[Side.FIRST_COVERED] = share
        row[Side.WORDS] += 1
        row[Side.WEIGHT] += token.weight
        covered += token.weight * share
        early = token.weight / (2.0 + at)
        opening, covered_opening = opening + early, covered_opening + early * share
        if token.pair_titles > 1:
            rarity = 1 / np.sqrt(np.float32(token.pair_titles))
            phrases += rarity
            covered_phrases += rarity * _follows(partners, at)
        if share > 0:
            continue
        row[Side.LACKED_WEIGHT] += token.weight
        if token.titles <= 1:
            row[Side.LACKED_UNIQUE] += 1
        else:
            row[Side.RAREST_LACKED] = max(row[Side.RAREST_LACKED], token.weight)
        row[Side.LACKED_ENGLISH] += token.weight * (token.length > 3 and token.flags & ENGLISH != 0)
        row[Side.LACKED_NUMBERS] += token.role == NUMBER
        row[Side.LACKED_QUANTITIES] += token.role == QUANTITY
        row[Side.LACKED_EDITIONS] += token.role == EDITION
        row[Side.LACKED_COLOURS] += token.role == COLOUR
        if at > 0 and marks[at - 1] >= EQUAL and tokens[at - 1].flags & IN_CODE and token.gap != BREAK:
            row[Side.LACKED_SUFFIXES] += token.length <= 3 or token.role == EDITION
    row[Side.COVERED] = covered / (row[Side.WEIGHT] + 1e-9)
    row[Side.COVERED_PHRASES] = covered_phrases / phrases
    row[Side.COVERED_OPENING] = covered_opening / opening
    _note_grams(other_letters, grams, origin)
    found = 0
    for at in range(len(letters) - 2):
        found += grams.trigrams[_trigram(letters, at)] == origin
    row[Side.COVERED_TRIGRAMS] = found / max(1, len(letters) - 2)
    _measure_codes(one, other_letters, row, grams, origin)


@step
def _measure_shared(one: Title, other: Title, row: Array) -> None:
    tokens, letters, marks, partners = one.tokens, one.letters, one.marks, one.partners
    others, other_letters, other_marks = other.tokens, other.letters, other.marks
    word, phrase, numbered_phrase, run = 1e5, 1e5, 1e5, 0.0
    for at in range(len(tokens)):
        token = tokens[at]
        if marks[at] == LACKED:
            run = 0.0
            for there in range(len(others) if token.role >= NUMBER else 0):
                rival = others[there]
                if (
                    other_marks[there] == LACKED
                    and rival.role == token.role
                    and rival.dimension == token.dimension
                ):
                    if token.role == QUANTITY:
                        row[Shared.OTHER_QUANTITIES] += 1
                    else:
                        row[Shared.OTHER_NUMBERS] += rival.length == token.length
                    break
        elif marks[at] >= EQUAL:
            word = min(word, max(token.titles, others[partners[at]].titles))
            follows = at > 0 and _follows(partners, at)
            run = run * follows + token.weight
            row[Shared.LONGEST_RUN] = max(row[Shared.LONGEST_RUN], run)
            if follows and token.pair_titles > 0:
                phrase = min(phrase, token.pair_titles)
                if token.role == NUMBER or tokens[at - 1].role == NUMBER:
                    numbered_phrase = min(numbered_phrase, token.pair_titles)
            row[Shared.QUANTITIES] += token.role == QUANTITY
            if token.role == NUMBER:
                row[Shared.NUMBERS] += 1
                digits = token.length if token.titles < COMMON_CODE else min(token.length, _SHORTEST_CODE)
                row[Shared.LONGEST_NUMBER] = max(row[Shared.LONGEST_NUMBER], digits)
    row[Shared.RAREST_WORD], row[Shared.RAREST_PHRASE] = word, phrase
    row[Shared.RAREST_NUMBERED_PHRASE] = numbered_phrase
    row[Shared.OPENING] = common_start(letters, other_letters) / max(1, min(len(letters), len(other_letters)))


@step
def _weight(tokens: Any) -> float:
    total = 0.0
    for at in range(len(tokens)):
        total += tokens[at].weight
    return total


@kernel
def _measure(left: Any, right: Any, alignment: Any, features: Array, grams: _Grams) -> None:
    for pair in range(len(features)):
        one, other = sides(left, right, alignment, pair)
        if _weight(one.tokens) > _weight(other.tokens):
            one, other = other, one
        row = features[pair]
        row[Shared.REPLACED] = count_replaced(one, other)
        one, other = _with_own_letters(one), _with_own_letters(other)
        _measure_shared(one, other, row)
        for side, first in enumerate((LIGHTER, HEAVIER)):
            _measure_side(one, other, row[first:], grams, (2 * pair + side + 1) * _MOST_LETTERS)
            one, other = other, one
