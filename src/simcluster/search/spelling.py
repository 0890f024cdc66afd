"""Correcting a query's typos by the catalogue's own words and phrases."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, Strings, offsets_of
from simcluster.search.postings import Postings, count_terms, phrase_term
from simcluster.text.tokens import Tokens, words_of
from simcluster.text.vocabulary import units
from simcluster.vectors.starter import dictionary
from simcluster.vectors.words import KEY_LETTERS, shortened_keys_of

# A run of letters that touches no digit. The letters of a code are never corrected.
_WORD = re.compile(r"(?<!\w)[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")
_SHORTEST = 3
_MAX_WORDS = 200_000
_MAX_RIVALS = 12  # of one typed word; the commonest count
_MAX_QUERY_WORDS = 40  # a longer text is found by its other words
_SLIP = 1 / 200  # the chance of one wrong letter, against that of none
_SMOOTHING = 10  # a word's neighbours are blended with this many random words


class Lexicon(NamedTuple):
    """A catalogue's words, found by a spelling that is a letter or two away."""

    words: Strings  # commonest first
    counts: Array
    total: Array  # one number: the uses of all words
    keys: Array  # uint64, sorted: of each word, and of each word less any one letter
    rows: Array  # int32, beside `keys`

    @classmethod
    def of(cls, tokens: Tokens) -> "Lexicon":
        counts = np.bincount(tokens.ids, minlength=len(tokens.words))
        order = [at for at in (-counts).argsort(kind="stable").tolist() if _is_word(tokens.words[at])]
        words = [tokens.words[at] for at in order[:_MAX_WORDS]]
        keys, rows = _keys_of(words)
        ascending = keys.argsort()
        total = np.array([len(tokens.ids)])
        return cls(Strings.of(words), counts[order[:_MAX_WORDS]], total, keys[ascending], rows[ascending])

    def near(self, words: list[str]) -> Iterable[tuple[str, str, int]]:
        """Each of the words, with each word of the lexicon that shares a key with it, and its count."""
        keys, askers = _keys_of(words)
        starts = self.keys.searchsorted(keys)
        lengths = self.keys.searchsorted(keys, "right") - starts
        offsets = offsets_of(lengths)
        rows = self.rows[(starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1])]
        askers, rows = np.divmod(np.unique(askers.repeat(lengths) * np.int64(_MAX_WORDS) + rows), _MAX_WORDS)
        typed = map(words.__getitem__, askers.tolist())
        return zip(typed, self.words.take(rows), self.counts[rows].tolist(), strict=True)


class _Choice(NamedTuple):
    """One way to read a word of a query."""

    text: int
    typed: str
    before: str
    word: str
    after: str
    prior: float


def correct(texts: Sequence[str], lexicons: Sequence[Lexicon], postings: Sequence[Postings]) -> list[str]:
    """Each text with its likely typos corrected. A word of the dictionary is never changed.

    A spelling is chosen by how few letters it changes, how common it is, and how often the titles have it
    beside the same neighbours. The sequences have an entry for each part of the catalogue.
    """
    doubted = [_doubted(text) for text in texts]
    if not (typed := sorted(set().union(*doubted))):
        return list(texts)
    near: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for lexicon in lexicons:
        for word, other, count in lexicon.near(typed):
            near[word][other] += count
    priors = {word: _priors(word, counts) for word, counts in near.items()}
    choices = []
    for number, text in enumerate(texts):
        if rivalled := {word for word in doubted[number] if len(priors.get(word, ())) > 1}:
            words = ["", *words_of(text), ""]
            choices += [
                _Choice(number, word, words[at - 1], other, words[at + 1], prior)
                for at, word in enumerate(words)
                if word in rivalled
                for other, prior in priors[word].items()
            ]
    total = sum(int(lexicon.total[0]) for lexicon in lexicons)
    chosen: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for at in _chances(choices, near, total, postings).argsort(kind="stable").tolist():  # the best come last
        chosen[choices[at].text][choices[at].typed] = choices[at].word
    return [_rewritten(text, chosen[at]) if at in chosen else text for at, text in enumerate(texts)]


def may_hold_typos(text: str) -> bool:
    return bool(_doubted(text))


def _is_word(token: str) -> bool:
    return 1 < len(token) < KEY_LETTERS and token.isalpha()


def _keys_of(words: list[str]) -> tuple[Array, Array]:
    """The words' keys, and the word that each belongs to. Two words that differ by one slip share a key."""
    keys = shortened_keys_of(words)
    is_new = np.diff(keys, prepend=np.uint64(0)) != 0
    return keys[is_new], is_new.nonzero()[0].astype(np.int32)


def _doubted(text: str) -> set[str]:
    """The folded words of a text that may be typos."""
    written, known = _WORD.findall(text), dictionary()
    if len(written) > _MAX_QUERY_WORDS:
        return set()
    return {
        word
        for word in words_of(" ".join(each for each in written if each.lower() not in known))
        if len(word) >= _SHORTEST and _is_word(word) and word not in known and word not in units()
    }


def _slips(typed: str, word: str) -> int:
    """1 if a letter is added, dropped or changed, or two are swapped. Otherwise 2, for near words."""
    if len(typed) != len(word):
        return 1
    at = next((at for at in range(len(word)) if typed[at] != word[at]), 0)
    swapped = typed[at : at + 2] == word[at : at + 2][::-1]
    return 1 if typed[at + 1 + swapped :] == word[at + 1 + swapped :] else 2


def _priors(typed: str, near: Counter[str]) -> dict[str, float]:
    """How likely each spelling is without its neighbours. The typed one comes last, and so wins a tie."""
    own = near[typed]
    rivals = {
        word: count * _SLIP ** _slips(typed, word)
        for word, count in near.items()
        if count > 3 * own  # a word that the titles use gives way only to a much commoner one
    }
    best = sorted(rivals, key=lambda word: (rivals[word], word))[-_MAX_RIVALS:]
    # A short unknown word is near a known one by chance far more often than a long one is.
    return {word: rivals[word] for word in best} | {typed: own or math.pow(10, 1 - len(typed))}


def _chances(
    choices: list[_Choice], near: dict[str, Counter[str]], total: int, postings: Sequence[Postings]
) -> Array:
    """Each choice's prior, times how much its two neighbours speak for it."""
    phrases = [pair for each in choices for pair in ((each.before, each.word), (each.word, each.after))]
    terms = np.array([phrase_term(*pair) if all(pair) else 0 for pair in phrases], np.uint64)
    together = np.sum([count_terms(part, terms) for part in postings], axis=0)
    uses = np.array([near[each.typed][each.word] for each in choices]).repeat(2)
    # The neighbour's own frequency is the same for every choice, so that of a middling word stands in.
    lift = (together * min(max(total, 200), 2000) + _SMOOTHING) / (uses + _SMOOTHING)
    lift[terms == 0] = 1
    chances = np.array([each.prior for each in choices]) * lift[::2] * lift[1::2]
    # It takes a phrase to overrule a word that the titles use, or to trust a very short one.
    bold = [
        each.word != each.typed and (near[each.typed][each.typed] or len(each.word) < 3) for each in choices
    ]
    unsupported = (together[::2] + together[1::2] == 0) & (terms[::2] + terms[1::2] != 0)
    return np.where(np.array(bold, bool) & unsupported, 0, chances)


def _rewritten(text: str, corrections: dict[str, str]) -> str:
    def rewrite(match: re.Match[str]) -> str:
        written, typed = match[0], "".join(words_of(match[0]))
        if (word := corrections.get(typed, typed)) == typed:
            return written
        return word.upper() if written.isupper() else word.capitalize() if written[0].isupper() else word

    return _WORD.sub(rewrite, text)
