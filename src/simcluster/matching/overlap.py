"""What two offers share and lack, for the decider that lets wording differ."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel, step
from simcluster.matching.alignment import CUT_SHORT, EQUAL, IGNORED, LACKED, Alignment, sides
from simcluster.matching.columns import HEAVIER, LIGHTER, Shared, Side
from simcluster.text.reading import Reading
from simcluster.text.tokens import BREAK, HYPHEN, NOTHING, SLASH
from simcluster.text.vocabulary import COLOUR, EDITION, ENGLISH, IN_CODE, NUMBER, QUANTITY

_MOST_LETTERS = 400
_SHORTEST_CODE = 3


def measure_overlap(left: Reading, right: Reading, alignment: Alignment, evidence: Array) -> None:
    """Fill in the `Shared` and `Side` columns."""
    _measure(left, right, alignment, evidence, np.zeros(4096, np.int32))


@step
def _with_own_letters(title: Any) -> Any:
    tokens, letters, marks, partners = title
    begin = np.int64(tokens[0].start) if len(tokens) else 0
    end = np.int64(tokens[-1].start) + tokens[-1].length if len(tokens) else 0
    return tokens, letters[begin : min(end, begin + _MOST_LETTERS)], marks, partners


@step
def _trigram(letters: Array, at: int) -> int:
    return (np.int64(letters[at]) * 1543 + np.int64(letters[at + 1]) * 71 + letters[at + 2]) & 4095


@step
def _begins(title: Any, at: int, opening: Array) -> bool:
    """Whether a token that is otherwise unaccounted for begins with these letters."""
    tokens, letters, marks, _ = title
    start = np.int64(tokens[at].start) - tokens[0].start
    if marks[at] != LACKED or start + len(opening) > len(letters):
        return False
    for offset in range(len(opening)):  # noqa: SIM110
        if letters[start + offset] != opening[offset]:
            return False
    return True


@step
def _longest_piece(code: Array, letters: Array) -> tuple[int, int]:
    """The start and length of the longest piece of `code` that `letters` holds."""
    best_start, best = 0, 0
    for start in range(len(code)):
        if len(code) - start <= max(best, 1):
            break
        for at in range(len(letters) - 1):
            if letters[at] == code[start] and letters[at + 1] == code[start + 1]:
                length = 2
                while (
                    start + length < len(code)
                    and at + length < len(letters)
                    and letters[at + length] == code[start + length]
                ):
                    length += 1
                if length > best:
                    best_start, best = start, length
    return best_start, best


@step
def _measure_codes(one: Any, other_letters: Array, row: Array) -> None:
    """A code is an unspaced run with a digit. The main one has the rarest parts."""
    tokens, letters, _, _ = one
    first, heaviest = 0, 0.0
    while first < len(tokens):
        stop, weight, numbered = first + 1, np.float64(tokens[first].weight), tokens[first].role == NUMBER
        while stop < len(tokens) and tokens[stop - 1].flags & IN_CODE:
            token = tokens[stop]
            if not (
                token.gap == NOTHING or token.gap == HYPHEN or (token.gap == SLASH and token.length <= 2)
            ):
                break
            stop, weight, numbered = stop + 1, weight + token.weight, numbered or token.role == NUMBER
        begin = np.int64(tokens[first].start) - tokens[0].start
        code = letters[begin : np.int64(tokens[stop - 1].start) + tokens[stop - 1].length - tokens[0].start]
        first = stop
        if not numbered or len(code) < _SHORTEST_CODE:
            continue
        start, length = _longest_piece(code, other_letters)
        row[Side.CODES.value] += 1
        row[Side.LONGEST_CODE_FOUND.value] = max(row[Side.LONGEST_CODE_FOUND.value], length)
        row[Side.BEST_CODE_SHARE.value] = max(row[Side.BEST_CODE_SHARE.value], length / max(len(code), 5))
        if weight > heaviest:
            heaviest, digits = weight, 0
            for at in range(len(code)):
                digits += ord("0") <= code[at] <= ord("9") and not start <= at < start + length
            row[Side.MAIN_CODE_LENGTH.value], row[Side.MAIN_CODE_SHARE.value] = len(code), length / len(code)
            row[Side.MAIN_CODE_LACKED_DIGITS.value], row[Side.MAIN_CODE_WEIGHT.value] = digits, weight
            row[Side.MAIN_CODE_LACKED_TAIL.value] = len(code) - start - length


@step
def _measure_side(one: Any, other: Any, row: Array, seen: Array, stamp: int) -> None:
    tokens, letters, marks, partners = one
    others, other_letters, _, _ = other
    covered, phrases, covered_phrases, opening, covered_opening = 0.0, 1e-9, 0.0, 1e-9, 0.0
    for at in range(len(tokens)):
        token, mark = tokens[at], marks[at]
        if mark == IGNORED:
            continue
        share = 0.0 if mark == LACKED else 0.6 if mark == CUT_SHORT else 1.0
        for there in range(len(others) if mark == LACKED else 0):
            if others[there].stem == token.stem:  # a repeated word
                share = 1.0
            elif (
                at == len(tokens) - 1
                and share == 0
                and _begins(other, there, letters[-np.int64(token.length) :])
            ):
                share = 0.6  # the title was cut short
        if row[Side.WORDS.value] == 0:
            row[Side.FIRST_COVERED.value] = share
        row[Side.WORDS.value] += 1
        row[Side.WEIGHT.value] += token.weight
        covered += token.weight * share
        early = token.weight / (2.0 + at)
        opening, covered_opening = opening + early, covered_opening + early * share
        if token.pair_titles > 1:
            rarity = 1 / np.sqrt(np.float32(token.pair_titles))
            phrases += rarity
            covered_phrases += rarity * (partners[at - 1] >= 0 and 0 <= partners[at] - partners[at - 1] <= 1)
        if share > 0:
            continue
        row[Side.LACKED_WEIGHT.value] += token.weight
        if token.titles <= 1:
            row[Side.LACKED_UNIQUE.value] += 1
        else:
            row[Side.RAREST_LACKED.value] = max(row[Side.RAREST_LACKED.value], token.weight)
        row[Side.LACKED_ENGLISH.value] += token.weight * (token.length > 3 and token.flags & ENGLISH != 0)
        row[Side.LACKED_NUMBERS.value] += token.role == NUMBER
        row[Side.LACKED_QUANTITIES.value] += token.role == QUANTITY
        row[Side.LACKED_EDITIONS.value] += token.role == EDITION
        row[Side.LACKED_COLOURS.value] += token.role == COLOUR
        if at > 0 and marks[at - 1] >= EQUAL and tokens[at - 1].flags & IN_CODE and token.gap != BREAK:
            row[Side.LACKED_SUFFIXES.value] += token.length <= 3 or token.role == EDITION
    row[Side.COVERED.value] = covered / (row[Side.WEIGHT.value] + 1e-9)
    row[Side.COVERED_PHRASES.value] = covered_phrases / phrases
    row[Side.COVERED_OPENING.value] = covered_opening / opening
    for at in range(len(other_letters) - 2):
        seen[_trigram(other_letters, at)] = stamp
    found = 0
    for at in range(len(letters) - 2):
        found += seen[_trigram(letters, at)] == stamp
    row[Side.COVERED_TRIGRAMS.value] = found / max(1, len(letters) - 2)
    _measure_codes(one, other_letters, row)


@step
def _measure_shared(one: Any, other: Any, row: Array) -> None:
    tokens, letters, marks, partners = one
    others, other_letters, other_marks, _ = other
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
                        row[Shared.OTHER_QUANTITIES.value] += 1
                    else:
                        row[Shared.OTHER_NUMBERS.value] += rival.length == token.length
                    break
        elif marks[at] >= EQUAL:
            word = min(word, max(token.titles, others[partners[at]].titles))
            follows = at > 0 and partners[at - 1] >= 0 and 0 <= partners[at] - partners[at - 1] <= 1
            run = run * follows + token.weight
            row[Shared.LONGEST_RUN.value] = max(row[Shared.LONGEST_RUN.value], run)
            if follows and token.pair_titles > 0:
                phrase = min(phrase, token.pair_titles)
                if token.role == NUMBER or tokens[at - 1].role == NUMBER:
                    numbered_phrase = min(numbered_phrase, token.pair_titles)
            row[Shared.QUANTITIES.value] += token.role == QUANTITY
            if token.role == NUMBER:
                row[Shared.NUMBERS.value] += 1
                row[Shared.LONGEST_NUMBER.value] = max(row[Shared.LONGEST_NUMBER.value], token.length)
    row[Shared.RAREST_WORD.value], row[Shared.RAREST_PHRASE.value] = word, phrase
    row[Shared.RAREST_NUMBERED_PHRASE.value] = numbered_phrase
    common, most = 0, min(len(letters), len(other_letters))
    while common < most and letters[common] == other_letters[common]:
        common += 1
    row[Shared.OPENING.value] = common / max(1, most)


@step
def _weight(tokens: Any) -> float:
    total = 0.0
    for token in tokens:
        total += token.weight
    return total


@kernel
def _measure(left: Any, right: Any, alignment: Any, evidence: Array, seen: Array) -> None:
    for pair in range(len(evidence)):
        one, other = sides(left, right, alignment, pair)
        one, other = _with_own_letters(one), _with_own_letters(other)
        if _weight(one[0]) > _weight(other[0]):
            one, other = other, one
        row = evidence[pair]
        _measure_shared(one, other, row)
        _measure_side(one, other, row[LIGHTER:HEAVIER], seen, 2 * pair + 1)
        _measure_side(other, one, row[HEAVIER:], seen, 2 * pair + 2)
