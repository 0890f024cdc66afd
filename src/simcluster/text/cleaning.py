"""The cleaning options: what is cut from a title, or a query, before it is indexed."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import resources

from simcluster.errors import InputError
from simcluster.options import Cleaning, Droppable, check_choice
from simcluster.text.folding import fold, strip_html
from simcluster.text.tokens import PICTOGRAPHS, words_of
from simcluster.text.vocabulary import colours, units

Step = Callable[[str], str]

_DIGIT = re.compile(r"[\d¼½¾⅓⅔⅛⅜⅝⅞]")
_LETTERS = r"[^\W\d_]+"
_WORD = rf"{_LETTERS}(?:['’]{_LETTERS})*"
_NUMBER = r"\d+(?:[.,/]\d+)*|[¼½¾⅓⅔⅛⅜⅝⅞]"
_AFTER_NUMBER = rf"""(?<=[\d¼½¾⅓⅔⅛⅜⅝⅞])[ -]?(?:[%"”″]|({_LETTERS})\.?( ?{_LETTERS}\.?)?)"""
_LINK = r"(?i)\b(?:https?://|ftp://|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_EMOTICON = (
    r"(?<!\S)(?:[:;=][-'^o]?[()\[\]DPpOo/\\|*]+|[xX]D+|<3(?! ?\w)|\^_*\^|-_+-)(?![^\s.,!?])"
    rf"|[{PICTOGRAPHS}\ufe0f]\u200d?"
)


def clean(texts: list[str], cleaning: Cleaning) -> list[str]:
    """The texts as they are indexed; `texts` itself when there is nothing to do."""
    return _apply(texts, _steps(cleaning, keep_sizes=False))


def changes_texts(cleaning: Cleaning) -> bool:
    return bool(_steps(cleaning, keep_sizes=False))


def clean_keeping_sizes(texts: list[str], cleaning: Cleaning) -> list[str]:
    """The texts as pairs are judged: never stemmed, and with every number, unit and code as written."""
    return _apply(texts, _steps(cleaning, keep_sizes=True))


def _apply(texts: list[str], steps: list[Step]) -> list[str]:
    for step in steps:
        texts = list(map(step, texts))
    return [" ".join(text.split()) for text in texts] if steps else texts


@lru_cache(maxsize=16)
def _steps(cleaning: Cleaning, keep_sizes: bool) -> list[Step]:
    for kind in cleaning.drop:
        check_choice("drop", kind, Droppable)
    if "brands" in cleaning.drop and not cleaning.brands:
        raise InputError("To drop brands, say which: give --brands a column or a file.")
    drop = set(cleaning.drop) - ({"numbers", "units"} if keep_sizes else set())
    stem = None if keep_sizes else cleaning.stem
    steps: list[Step] = []
    if drop or stem or cleaning.brands:
        steps.append(strip_html)
    if cleaning.extract:
        steps.insert(0, _extractor(cleaning.extract, keep_sizes))
    steps += [
        _remover(pattern) for kind, pattern in (("links", _LINK), ("emoticons", _EMOTICON)) if kind in drop
    ]
    if brands := [brand for brand in cleaning.brands if not (keep_sizes and _DIGIT.search(brand))]:
        steps.append(_brand_remover(brands))
    if "units" in drop:
        steps.append(_unit_remover())
    if stem or drop & {"colours", "stopwords"}:
        steps.append(_word_editor(drop, stem, keep_sizes))
    if "numbers" in drop:
        steps.append(_remover(_NUMBER))
    return steps


def _remover(pattern: str) -> Step:
    substitute = re.compile(pattern).sub
    return lambda text: substitute(" ", text)


def _extractor(pattern: str, keep_sizes: bool) -> Step:
    """Keep the first group, or else the whole match. A text that does not match, as a query, stays whole."""
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise InputError(f"--extract {pattern!r} is not a regular expression: {error}.") from error

    def extract(text: str) -> str:
        match = search(text)
        if not match or not match[0]:
            return text
        start, stop = match.span(next((at for at, part in enumerate(match.groups(), 1) if part), 0))
        if not keep_sizes:
            return text[start:stop]
        return " ".join([*_sizes_in(text[:start]), text[start:stop], *_sizes_in(text[stop:])])

    return extract


def _sizes_in(text: str) -> list[str]:
    """The numbers and codes of a text, each with the units that follow it."""
    sizes, is_size = [], False
    for chunk in strip_html(text).split():
        if is_size := bool(_DIGIT.search(chunk)) or (is_size and _is_unit(chunk)):
            sizes.append(chunk)
    return sizes


def _is_unit(chunk: str) -> bool:
    word = fold(chunk).strip(".,)")
    return word in units() or word in ("x", "fl", "%")


def _brand_remover(brands: list[str]) -> Step:
    """Brands match whole words however they are spaced, so "Coca-Cola" also removes "coca cola"."""
    key = lru_cache(1 << 16)(lambda text: "".join(words_of(text)))
    keys = set(map(key, brands)) - {""}
    prefixes = {brand[:length] for brand in keys for length in range(1, len(brand) + 1)}

    def remove(text: str) -> str:
        chunks, kept, start = text.split(), [], 0
        while start < len(chunks):
            phrase, end = "", start
            for at in range(start, len(chunks)):
                if (phrase := phrase + key(chunks[at])) not in prefixes:
                    break
                end = at + 1 if phrase in keys else end
            kept += chunks[start : start + 1] if end == start else []
            start = max(end, start + 1)
        return " ".join(kept)

    return remove


def _unit_remover() -> Step:
    """Only a word that follows a number is a unit: "in" goes from "12 in", not from "tuna in oil"."""

    def remove(match: re.Match[str]) -> str:
        first, second = fold(match[1] or ""), fold(match[2] or "").strip(" .")
        if not first or (second and first + second in units()) or (first in units() and second in units()):
            return " "
        return f" {match[2] or ''}" if first in units() else match[0]

    substitute = re.compile(_AFTER_NUMBER).sub
    return lambda text: substitute(remove, text)


@cache
def stop_words() -> frozenset[str]:
    """English function words, folded."""
    lines = (resources.files("simcluster.text") / "data/stopwords.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _stemmer(language: str) -> Step:
    import Stemmer

    try:
        stem = Stemmer.Stemmer(language.lower()).stemWord
    except (KeyError, UnicodeError) as error:
        raise InputError(
            f"There is no stemmer for {language!r}. Choose from: {', '.join(Stemmer.algorithms())}."
        ) from error
    return lambda word: stem(word.lower().replace("’", "'"))


def _word_editor(drop: set[Droppable], language: str | None, keep_sizes: bool) -> Step:
    """Drop colours and stop words, and stem the rest. Letters in a code such as "A-100" are left alone."""
    unwanted = [words() for kind, words in (("colours", colours), ("stopwords", stop_words)) if kind in drop]
    stem = _stemmer(language) if language else str

    def edit_word(match: re.Match[str]) -> str:
        key = "".join(words_of(match[0]))
        return " " if any(key in words for words in unwanted) else stem(match[0])

    @lru_cache(1 << 17)
    def edit_chunk(chunk: str, after_number: bool) -> str:
        # A lone capital names a kind, as in "Vitamin A".
        names_size = keep_sizes and (chunk in ("A", "I") or (after_number and _is_unit(chunk)))
        return chunk if names_size or _DIGIT.search(chunk) else re.sub(_WORD, edit_word, chunk)

    def edit(text: str) -> str:
        chunks = text.split()
        return " ".join(map(edit_chunk, chunks, [False, *(chunk[-1].isdigit() for chunk in chunks)]))

    return edit
