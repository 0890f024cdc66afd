"""What a word's neighbours change about it: codes, phrases, negations and links."""

from typing import Any

from simcluster.arrays import Array
from simcluster.kernels import as_int, step
from simcluster.text.hashing import DENIAL, PLUS_SIGN, WITH, among, hash_letters, stem_of, stems_of
from simcluster.text.nouns import NO_KIND
from simcluster.text.tokens import BREAK, HYPHEN, NOTHING, SLASH, SPACE
from simcluster.text.vocabulary import (
    COLOUR,
    CONTINUES_CODE,
    COUNT,
    DENIED,
    DENIES_LAST,
    DENIES_NEXT,
    DESCRIBES,
    EDITION,
    ENGLISH,
    FILLER,
    FOOD,
    IN_CODE,
    LINK,
    NUMBER,
    OPENS_PHRASE,
    PERCENTAGE,
    QUANTITY,
    RATING,
    SILENT,
    WORD,
)

_W, _O = stem_of("w"), stem_of("o")
_IMITATED, _SOFTENERS = stems_of("imitated"), stems_of("softeners")
_SOFTENED = stems_of("softened") ^ DENIAL
_WORD_LETTERS = 5  # so many letters in a row are a word in some language, also beside a number
_COUNT_DIGITS = 4


@step
def mark_codes(title: Any, letters: Array) -> None:
    """Mark the model codes. A code is an unspaced run that holds a number, with any short ending after a
    slash: "KT-410S/B". Its letters are not words, so "KT410S" is no plural.
    """
    first = 0
    while first < len(title):
        stop, numbered = first + 1, title[first].role == NUMBER
        while stop < len(title) and (title[stop].gap == NOTHING or title[stop].gap == HYPHEN):
            numbered |= title[stop].role == NUMBER
            stop += 1
        if stop - first > 1 and _counts_things(title[first], title[first + 1], stop - first == 2):
            title[first + 1].gap, stop, numbered = SPACE, first + 1, True
        for at in range(first, stop if numbered else first):
            token = title[at]
            token.flags |= IN_CODE
            touches = token.gap == NOTHING or (at + 1 < stop and title[at + 1].gap == NOTHING)
            is_unit = token.role == SILENT and at > 0 and title[at - 1].role == QUANTITY
            is_word = token.role == WORD and token.length >= _WORD_LETTERS
            is_amount = token.role == NUMBER or token.role == QUANTITY
            is_sign = token.role == EDITION and token.length == 1
            if touches and not (is_amount or is_unit or is_word or is_sign):
                start = as_int(token.start)
                token.role, token.stem = WORD, hash_letters(letters, start, start + token.length)
                token.flags &= ~DENIED
                token.kind = NO_KIND
        first = stop
    for at in range(1, len(title)):
        token = title[at]
        joined = token.gap == NOTHING or token.gap == HYPHEN or (token.gap == SLASH and token.length <= 2)
        if joined and title[at - 1].flags & IN_CODE:
            token.flags |= CONTINUES_CODE


@step
def _counts_things(number: Any, word: Any, is_last: bool) -> bool:
    """Whether a run begins with a count and a word, as "100tablets" and "48-port" do. That is no code."""
    is_known = word.length > 3 and word.flags & ENGLISH != 0
    is_word = word.role < NUMBER and (is_known or (is_last and word.length >= _WORD_LETTERS))
    return number.role == NUMBER and number.length <= _COUNT_DIGITS and is_word


@step
def read_phrases(title: Any, phrases: Array) -> None:
    """Apply the rows of `vocabulary.phrases`."""
    if len(title) > 1 and title[0].role == FILLER and title[0].length > 3:
        title[0].role = WORD  # at the start it says something: "Flavored Water", "Recipe Book"
    for at in range(len(title)):
        first = title[at]
        for row in range(len(phrases) if first.flags & OPENS_PHRASE and first.role != SILENT else 0):
            if first.stem != phrases[row, 0]:
                continue
            if phrases[row, 2] == 0:
                for token in title:
                    token.role = FILLER if token.stem == phrases[row, 1] else token.role
            elif at + 1 < len(title) and title[at + 1].stem == phrases[row, 1] and _is_phrase(title, at):
                first.stem, first.role, title[at + 1].role = phrases[row, 2], phrases[row, 3], SILENT
                first.length += title[at + 1].length  # It now spells both words.


@step
def _is_phrase(title: Any, at: int) -> bool:
    """Whether a token goes with the next. A number must be joined to that alone: "2XL", but not "A2XL"."""
    if title[at].role != NUMBER:
        return title[at + 1].gap != BREAK
    goes_on = at + 2 < len(title) and title[at + 2].gap == NOTHING
    return title[at].gap != NOTHING and title[at + 1].gap == NOTHING and not goes_on


@step
def read_small_words(title: Any) -> None:
    """Settle the roles that depend on the rest of the title, and mark what follows a link."""
    edible, describes = False, False
    for token in title:
        edible |= token.flags & FOOD != 0 and token.role != FILLER  # not "Apple iPhone"
    for at in range(len(title)):
        token, has_next = title[at], at + 1 < len(title) and title[at + 1].gap != BREAK
        before, after = title[max(at - 1, 0)], title[at + has_next]
        if token.stem == _W and token.role == WORD and has_next and after.gap == SLASH:
            token.stem, token.role = WITH, LINK
            if after.stem == _O:
                token.role, after.role = SILENT, DENIES_NEXT
        if token.role == DENIES_NEXT:
            if among(_SOFTENERS, after.stem) and at + 2 < len(title):  # "No Added Sugar" is "No Sugar Added"
                after = title[at + 2]
            _deny(after, token, has_next)
            if has_next and after.role == NUMBER and token.length == 2:  # "No. 5"
                token.role = SILENT
        elif token.role == DENIES_LAST:
            _deny(before, token, at > 0 and token.gap != BREAK)
        elif token.role == LINK and not (at > 0 and has_next):  # "Roll On"
            token.role = WORD
        elif token.role == LINK and before.role == NUMBER and after.role == NUMBER:  # "2 in 1"  # noqa: SIM114
            token.role = SILENT
        elif (
            token.stem == PLUS_SIGN and at > 0 and has_next and token.gap != NOTHING and after.gap != NOTHING
        ):
            token.role = SILENT
        elif token.role == FILLER and _admits_something(before, token, after):
            token.role = EDITION
        elif token.role == COLOUR and (edible or len(title) == 1):
            token.role = WORD
        elif token.role == QUANTITY and _is_all_or_one(token):
            token.role = FILLER
        describes = token.role == LINK or (describes and token.gap != BREAK)
        token.flags |= DESCRIBES * describes


@step
def _admits_something(before: Any, filler: Any, after: Any) -> bool:
    """Whether a filler matters here: "No Sugar Added" is not sugar-free, nor "Leather Style" leather."""
    if among(_SOFTENERS, filler.stem):
        return among(_SOFTENED, before.stem) or among(_SOFTENED, after.stem)
    return filler.length > 3 and filler.gap != BREAK and among(_IMITATED, before.stem)


@step
def _is_all_or_one(quantity: Any) -> bool:
    return (quantity.dimension == PERCENTAGE and quantity.value == 100) or (
        (quantity.dimension == COUNT or quantity.dimension == RATING) and quantity.value == 1
    )


@step
def _deny(word: Any, denial: Any, adjoins: bool) -> None:
    """Bind a negation to its word. With nothing to negate, it is a word itself."""
    denial.role = WORD
    if adjoins and word.role < NUMBER:
        word.stem ^= DENIAL
        word.flags ^= DENIED
        word.role, denial.role = WORD, SILENT
