"""How well a title answers a query: by its words, its phrases, its head noun and its meaning."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import as_int, kernel, prefetch, step
from simcluster.matching.features.pairs import Corpus
from simcluster.search.postings import joined
from simcluster.text.nouns import FOODSTUFF, FORM
from simcluster.text.tokens import BREAK
from simcluster.text.vocabulary import COLOUR, DENIED, DESCRIBES, HEAD, IN_CODE, NUMBER, SILENT

_MOST_TOKENS = 128  # of a query or a title; a document counts by its opening
# A query as long as these shares of the mean title is a few loose words, or a whole title.
_LOOSE, _WHOLE = 0.2, 0.6
_SHORT_TITLE = 6.0  # the least mean length that counts, so that two words are always a loose query
_SPECIFIC, _QUOTED = 0.75, 0.4  # the least such shares of the two kinds of specific query
_RARE = 200  # the most titles that hold a rare word or phrase

# What each kind of evidence adds, where all the query's words together add 1.
_PHRASES, _HEAD, _MEANING = 0.2, 0.12, 0.18
_ALL = 1 + _PHRASES + _HEAD + _MEANING
BY_MEANING_ALONE = _MEANING / _ALL  # the most that a title without a shared word can reach

_ASKED = 2.0  # is added to a word's inverse document frequency, because common words were asked for too
_PRESENT = 0.3  # is likewise added to the weight of a title's word
_LENGTH = 0.3  # how much a title's other words count against it
_SYMMETRY = 0.7  # how far a whole title also wants the other title's words to be its own
# The worth of a word that is not matched exactly.
_INFLECTED = 0.9  # a plural, a synonym or other spacing
_AS_WRITTEN = 0.6  # the same number with another unit, or with none
_RELATED = 0.4  # a word that starts alike: "roast" and "roasting"


class Queries(NamedTuple):
    corpus: Corpus
    shares: Array  # float32, for each token: its share of its query's weight
    wholeness: Array  # float32, from 0 for a few loose words to 1 for a whole title
    # Whether its hits are found with little effort: it is long and has a rare word, or it has a rare
    # phrase and is worded throughout as the titles are.
    specific: Array
    mean_length: float  # of the catalogue's titles, in tokens


class Shortlist(NamedTuple):
    """A row for each query, best first."""

    titles: Array  # int32, padded with -1
    relevance: Array  # float32, from 0 to 1


def weigh_queries(corpus: Corpus, holders: Array, titles: int, mean_length: float) -> Queries:
    """`holders` (int32) counts, for each token, the titles that hold its stem, and the query itself."""
    size, mean_length = corpus.reading.size, max(mean_length, _SHORT_TITLE)
    shares, wholeness = np.zeros(len(holders), np.float32), np.empty(size, np.float32)
    specific = np.empty(size, bool)
    _weigh(corpus.reading, holders, titles, mean_length, shares, wholeness, specific)
    return Queries(corpus, shares, wholeness, specific, mean_length)


def shortlist(queries: Queries, askers: Array, corpus: Corpus, found: Array, size: int) -> Shortlist:
    """The most relevant of the titles `found` for each of the `askers`. Repeats and -1 are passed over."""
    best = Shortlist(np.empty((len(askers), size), np.int32), np.empty((len(askers), size), np.float32))
    asked = (
        queries.corpus.reading,
        queries.corpus.sketches,
        queries.shares,
        queries.wholeness,
        queries.mean_length,
    )
    scratch = np.empty(_MOST_TOKENS, np.float32), np.empty(_MOST_TOKENS, np.int64)
    _shortlist(*asked, askers, corpus.reading, corpus.sketches, found, *scratch, *best)
    return best


@kernel
def _weigh(
    reading: Any, holders: Array, titles: int, mean_length: float,
    shares: Array, wholeness: Array, specific: Array,
) -> None:  # fmt: skip
    for query in range(len(wholeness)):
        first, length = reading.offsets[query], reading.offsets[query + 1] - reading.offsets[query]
        total, has_rare_word, has_rare_phrase, is_quoted = 1e-9, False, False, True
        for at in range(first, first + min(length, _MOST_TOKENS)):
            token = reading.tokens[at]
            has_rare_phrase |= 1 < token.pair_titles <= _RARE
            is_quoted &= token.pair_titles != 1  # the query itself counts as one
            if token.role < SILENT:
                shares[at] = _ASKED + np.log(1 + titles / holders[at])
                total += shares[at]
                has_rare_word |= 1 < holders[at] <= _RARE
        for at in range(first, first + length):
            shares[at] /= total
        share = (length - 1) / (mean_length - 1)
        wholeness[query] = min(max((share - _LOOSE) / (_WHOLE - _LOOSE), 0), 1)
        specific[query] = (has_rare_word and share >= _SPECIFIC) or (
            has_rare_phrase and is_quoted and share >= _QUOTED
        )


@kernel
def _shortlist(
    queries: Any, query_sketches: Array, shares: Array, wholeness: Array, mean_length: float, askers: Array,
    reading: Any, sketches: Array, found: Array, worths: Array, places: Array,
    titles: Array, relevance: Array,
) -> None:  # fmt: skip
    for row in range(len(askers)):
        query = as_int(askers[row])
        words, own_shares = queries.tokens[_opening(queries, query)], shares[queries.offsets[query] :]
        for at in range(titles.shape[1]):
            titles[row, at], relevance[row, at] = -1, 0
        _fetch(reading, sketches, found[row])
        for title in found[row]:
            if title < 0:
                continue
            tokens = reading.tokens[_opening(reading, as_int(title))]
            _match(words, queries.letters, tokens, reading.letters, worths, places)
            score = _by_words(words, own_shares, tokens, wholeness[query], mean_length, worths, places)
            if score + _MEANING >= relevance[row, -1] * _ALL:
                score += _MEANING * _cosine(query_sketches[query], sketches[title])
                _insert(titles[row], relevance[row], title, np.float32(score / _ALL))


@step
def _fetch(reading: Any, sketches: Array, titles: Array) -> None:
    """Ask for all the titles at once, so that the waits for memory overlap."""
    for title in titles:
        if title >= 0:
            prefetch(sketches, as_int(title) * sketches.shape[1])
            for at in range(reading.offsets[title], _opening(reading, as_int(title)).stop, 2):
                prefetch(reading.tokens, at)
    for title in titles:
        if title >= 0 and reading.offsets[title] < len(reading.tokens):
            prefetch(reading.letters, reading.tokens[reading.offsets[title]].start)


@step
def _opening(reading: Any, title: int) -> slice:
    first = reading.offsets[title]
    return slice(first, min(reading.offsets[title + 1], first + _MOST_TOKENS))


@step
def _match(
    words: Any, letters: Array, tokens: Any, title_letters: Array, worths: Array, places: Array
) -> None:
    """For each of the query's words, find the title's token that matches it best, and how well."""
    for at in range(len(words)):
        word, best, place = words[at], 0.0, -1
        for there in range(len(tokens) if word.role < SILENT else 0):
            token = tokens[there]
            if token.stem == word.stem and token.role < SILENT:
                worth = 1.0 if token.length == word.length or word.role >= NUMBER else _INFLECTED
                # Of two equal words, the one that goes on with a phrase wins, and else the later one.
                if worth > best or (worth == best and not (at > 0 and 0 < place == places[at - 1] + 1)):
                    best, place = worth, there
        worths[at], places[at] = best, place
    for at in range(len(words)):
        if places[at] < 0 and words[at].role < SILENT:
            _match_loosely(words, at, letters, tokens, title_letters, worths, places)


@step
def _match_loosely(
    words: Any, at: int, letters: Array, tokens: Any, title_letters: Array,
    worths: Array, places: Array,
) -> None:  # fmt: skip
    word = words[at]
    for there in range(len(tokens)):
        token = tokens[there]
        if title_letters[token.start] != letters[word.start] or (token.flags ^ word.flags) & DENIED:
            continue
        common, shorter = 1, min(as_int(word.length), as_int(token.length))
        while common < shorter and title_letters[token.start + common] == letters[word.start + common]:
            common += 1
        longer, worth = max(as_int(word.length), as_int(token.length)), 0.0
        if common == longer:
            worth = _AS_WRITTEN
        elif word.role < NUMBER and common >= max(4, shorter - 2, longer // 2):
            worth = _RELATED
        if common == shorter < longer:  # "book case" and "bookcase"
            if there + 1 < len(tokens) and joined(title_letters, token, tokens[there + 1]) == word.stem:
                worths[at], places[at] = _INFLECTED, there + 1
                return
            if at + 1 < len(words) and joined(letters, word, words[at + 1]) == token.stem:
                worth = worths[at + 1] = _INFLECTED
                places[at + 1] = there
        if worth > worths[at]:
            worths[at], places[at] = worth, there


@step
def _by_words(
    words: Any, shares: Array, tokens: Any, wholeness: float, mean_length: float, worths: Array, places: Array
) -> float:
    """BM25 with each word counted once, then what phrases and the head noun add."""
    covered, own, asked, phrases, previous, head = 0.0, 0.0, 0, 0, -1, -1
    for at in range(len(words)):
        if words[at].role >= SILENT:
            continue
        covered += shares[at] * worths[at]
        if places[at] >= 0:
            own += tokens[places[at]].weight + _PRESENT
        asked += 1
        phrases += previous >= 0 and _follows(tokens, previous, places[at])
        previous = places[at]
        if _may_name(words[at]) and not words[at].flags & DESCRIBES:
            head = at
    whole = 1e-9
    for token in tokens:
        whole += token.weight + _PRESENT * (token.role < SILENT)
    own = min(own, whole)
    score = covered / (1 + _LENGTH * (whole - own) / mean_length)
    score += _SYMMETRY * wholeness * (np.sqrt(covered * own / whole) - score)
    headship = 0.0
    if head >= 0 and places[head] >= 0:
        headship = worths[head] * _headship(tokens, places[head], head > 0 and places[head - 1] >= 0)
    # One word makes no phrase, so it matters all the more what that word is to the title.
    score += _PHRASES * (phrases / (asked - 1) if asked > 1 else headship)
    return score + _HEAD * (1 - wholeness) * headship


@step
def _follows(tokens: Any, first: int, last: int) -> bool:
    """Whether only stop words and units stand between two tokens."""
    for between in range(first + 1, last):
        if tokens[between].role < SILENT:
            return False
    return first <= last


@step
def _may_name(token: Any) -> bool:
    return token.role < COLOUR and not token.flags & IN_CODE


@step
def _headship(tokens: Any, at: int, modifier_is_asked: bool) -> float:
    """How surely a title is about its token `at`.

    It is in "Large Eggs" and "Garlic Bulbs", less so in "Peanut Butter", and hardly in "Egg Noodles".
    """
    token, before, after = tokens[at], tokens[max(at - 1, 0)], tokens[min(at + 1, len(tokens) - 1)]
    if token.flags & DESCRIBES:
        return 0.0
    ends_phrase = at + 1 == len(tokens) or after.gap == BREAK or not _may_name(after) or after.kind == FORM
    is_flavour = before.kind == FOODSTUFF or before.alternatives > 0
    compound = at > 0 and token.gap != BREAK and is_flavour and not modifier_is_asked
    return 0.5 * ends_phrase + 0.15 * (not compound) + 0.35 * (token.flags & HEAD != 0)


@step
def _cosine(one: Array, other: Array) -> float:
    """Of two sketches, which are unit vectors times 127; never below 0."""
    product = np.int32(0)
    for at in range(len(one)):
        product = np.int32(product + np.int32(one[at]) * np.int32(other[at]))
    return min(max(product / 127**2, 0.0), 1.0)


@step
def _insert(titles: Array, scores: Array, title: Any, score: Any) -> None:
    """Keep the best, in order. Of equal scores the earlier title wins, however the titles arrive."""
    at = len(titles)
    while at > 0 and (titles[at - 1] < 0 or (score, -title) > (scores[at - 1], -titles[at - 1])):
        at -= 1
    if at < len(titles) and not (at > 0 and titles[at - 1] == title):
        for later in range(len(titles) - 1, at, -1):
            titles[later], scores[later] = titles[later - 1], scores[later - 1]
        titles[at], scores[at] = title, score
