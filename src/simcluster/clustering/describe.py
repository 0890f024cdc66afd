"""Words for each cluster: its telling terms, and a label made of the best of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, offsets_of, owners, places_in_runs, stable_order
from simcluster.clustering.unspaced import has_unspaced, shared_words
from simcluster.text.cleaning import stop_words
from simcluster.text.tokens import BREAK, NOTHING, Tokens, words_of
from simcluster.text.vocabulary import singular, units

TERMS = 8
_LABEL_PARTS, _LABEL_WORDS = 3, 5
_WORTH_NAMING = 0.25  # of the best term's score
_PHRASE_SHARE = 0.5  # of the commoner word's uses
_THAI = "\u0e00"  # from this script on, one character can be a word
_WRITTEN_WORD = re.compile(r"[^\W\d_]+(?:['’\"][^\W\d_]+)*")
_SPELLINGS_READ = 7  # titles, for each term
_TITLES_READ, _FEWEST_READ = 6000, 20  # for words without spaces: in all, and for each cluster
_APART = 0.7  # the share of such a word's titles in which it must not overlap a better one
_ONE_CHARACTER = 0.5  # the worth of such a word of one character, which is often a part of several


class Term(NamedTuple):
    word: str
    share: float  # of the cluster's titles that hold it
    score: float


class Description(NamedTuple):
    label: str
    terms: list[Term]


def _says_little(tokens: Tokens) -> Array:
    """Numbers, units, stop words and lone letters, which name a cluster only if nothing else can."""
    words, listed = tokens.words, {*stop_words(), *units()}
    lengths = np.fromiter(map(len, words), int)
    numeric = np.array([word[0].isdecimal() for word in words])
    dull = [word in listed or not word[0].isalpha() or (len(word) < 2 and word < _THAI) for word in words]
    # A short word that nearly always follows a number is a unit, in any language.
    after_number = np.bincount(tokens.ids[1:][numeric[tokens.ids[:-1]]], minlength=len(words))
    return np.array(dull) | ((lengths <= 3) & (after_number > 0.8 * np.bincount(tokens.ids)))


def _opening_share(tokens: Tokens) -> Array:
    """How often each word opens a long title, as brands do. In Hebrew the noun does, so only ASCII counts."""
    starts = tokens.offsets[:-1][np.diff(tokens.offsets) >= 4]
    opening = np.bincount(tokens.ids[np.r_[starts, starts + 1]], minlength=len(tokens.words))
    return opening / np.bincount(tokens.ids) * np.array([word.isascii() for word in tokens.words])


def _runs(ascending: Array) -> tuple[Array, Array]:
    """The distinct values, and how often each occurs."""
    starts = np.flatnonzero(np.diff(ascending, prepend=-1))
    return ascending[starts], np.diff(starts, append=len(ascending))


def _telling(share: Any, outside: Any) -> Any:
    """A word's score, from the shares of the titles that hold it inside a cluster and outside."""
    return share * np.log(1 + share / outside) * (1 - outside)


def _top_terms(tokens: Tokens, labels: Array, k: int) -> tuple[Array, Array, Array]:
    """Each cluster's best words (-1 for none), with their shares and scores, all (k, TERMS).

    A word scores by how many of the cluster's titles hold it, and how much rarer it is in the rest.
    """
    count, vocabulary = tokens.size, len(tokens.words)
    groups = labels + 1  # titles in no cluster still count as the rest
    word, title = np.divmod(_runs(np.sort(tokens.ids * np.int64(count) + owners(tokens.offsets)))[0], count)
    pairs, inside = _runs(np.sort(groups[title] * vocabulary + word))
    everywhere = np.bincount(word, minlength=vocabulary)
    group, word = np.divmod(pairs, vocabulary)
    sizes = np.bincount(groups)[group]
    share = inside / sizes
    outside = (everywhere[word] - inside + 1) / (count - sizes + 2)
    score = _telling(share, outside)
    score *= np.where(_says_little(tokens), 1e-3, 1 - 0.6 * _opening_share(tokens) ** 2)[word]
    score *= np.where(list(map(has_unspaced, tokens.words)), 1e-6, 1)[word]  # single letters, not words
    order = np.argsort(group + 1 / (1 + score), kind="stable")
    rank = places_in_runs(group)
    kept = (rank < TERMS) & (group > 0)
    places, best = (group[kept] - 1, rank[kept]), order[kept]
    words, shares, scores = np.full((k, TERMS), -1), np.zeros((k, TERMS)), np.zeros((k, TERMS))
    words[places], shares[places], scores[places] = word[best], share[best], score[best]
    return words, shares, scores


def _ranks(tokens: Tokens, labels: Array, words: Array) -> tuple[Array, Array]:
    """Each token's cluster, and its rank among that cluster's `words`, or -1."""
    cluster = labels[owners(tokens.offsets)]
    rank = np.full(len(cluster), -1)
    for place, word_of_cluster in enumerate(np.vstack([words, np.full(TERMS, -1)]).T.astype(np.int32)):
        rank[word_of_cluster[cluster] == tokens.ids] = place
    return cluster, rank


def _as_written(tokens: Tokens, texts: Sequence[str], labels: Array, words: Array) -> list[list[str]]:
    """Each cluster's words in lower case, with the accents that most of its titles give them."""
    written = [[tokens.words[word] for word in row] for row in words.tolist()]
    if all(map(str.isascii, texts)):
        return written
    cluster, rank = _ranks(tokens, labels, words)
    terms, titles = (cluster * TERMS + rank)[rank >= 0], owners(tokens.offsets)[rank >= 0]
    for term, holders in enumerate(_samples(terms, words.size, _SPELLINGS_READ)):
        held, (number, place) = [texts[title] for title in titles[holders].tolist()], divmod(term, TERMS)
        if not all(map(str.isascii, held)):
            pieces = _WRITTEN_WORD.findall(unicodedata.normalize("NFC", " ".join(held)).lower())
            folded = written[number][place]
            spellings = [piece for piece, _ in Counter(pieces).most_common() if words_of(piece) == [folded]]
            written[number][place] = spellings[0] if spellings else folded
    return written


def _samples(groups: Array, count: int, most: int) -> list[Array]:
    """For each of `count` groups, at most `most` of its positions, evenly spread."""
    members = np.split(stable_order(groups), offsets_of(np.bincount(groups, minlength=count))[1:-1])
    return [each[:: 1 + (len(each) - 1) // most or 1] for each in members]


def _unspaced_terms(texts: Sequence[str], labels: Array, k: int) -> list[list[Term]]:
    """Each cluster's best words in scripts without spaces."""
    samples = _samples(labels + 1, k + 1, max(_TITLES_READ // k, _FEWEST_READ))[1:]
    step = 1 + len(texts) // _TITLES_READ
    everywhere, sampled = "\n".join(texts[::step]).lower(), len(texts[::step])
    terms: list[list[Term]] = [[] for _ in samples]
    for best, sample, size in zip(terms, samples, np.bincount(labels + 1, minlength=k + 1)[1:], strict=True):
        titles = [texts[title].lower() for title in sample.tolist()]
        found = []
        for word, share in shared_words(titles).items() if any(map(has_unspaced, titles)) else ():
            others = max(everywhere.count(word) * len(texts) / sampled - share * size, 0)
            outside = min((others + 1) / (len(texts) - size + 2), 0.9)
            found.append(Term(word, share, _telling(share, outside) * (1 if word[1:] else _ONE_CHARACTER)))
        best += islice(_apart(found, titles), TERMS)
    return terms


def _apart(terms: list[Term], titles: list[str]) -> Iterator[Term]:
    """The terms, best first, without those that mostly overlap a better one."""
    taken: list[str] = []
    for term in sorted(terms, key=lambda term: (-term.score, -len(term.word), term.word)):
        free = sum(term.word in title for title in titles) / len(titles)
        if free > _APART * term.share and not any(term.word in word for word in taken):
            taken.append(term.word)
            titles = [title.replace(term.word, " ") for title in titles]
            yield term


def _phrases(tokens: Tokens, labels: Array, words: Array) -> list[dict[int, tuple[int, str]]]:
    """For each cluster, the top terms that another usually follows: rank -> (that one's rank, the gap)."""
    cluster, rank = _ranks(tokens, labels, words)
    follows = (rank >= 0) & (np.roll(rank, 1) >= 0) & (tokens.gaps != BREAK)
    follows[tokens.offsets[tokens.offsets < len(follows)]] = False
    second = np.flatnonzero(follows)
    uses = np.bincount((cluster * TERMS + rank)[rank >= 0], minlength=words.size).reshape(words.shape)
    pairs = (cluster[second] * TERMS + rank[second - 1]) * TERMS + rank[second]
    pairs, example, together = np.unique(pairs, return_index=True, return_counts=True)
    at, first, last = np.unravel_index(pairs, (len(words), TERMS, TERMS))
    usual = (together > _PHRASE_SHARE * np.maximum(uses[at, first], uses[at, last])) & (first != last)
    unspaced = tokens.gaps[second[example]] == NOTHING
    phrases: list[dict[int, tuple[int, str]]] = [{} for _ in words]
    for number, one, other, joined in np.column_stack([at, first, last, unspaced])[usual].tolist():
        phrases[number][one] = other, "" if joined else " "
    return phrases


def _parts(terms: list[Term], follows: dict[int, tuple[int, str]]) -> list[tuple[str, float]]:
    """The terms, best first, joined into phrases such as "ice cream", each with its best score."""
    precedes = {last: first for first, (last, _) in follows.items()}
    parts, used = [], set()
    for rank, term in enumerate(terms):
        if singular(term.word) in used:
            continue
        for _ in range(TERMS):  # bounded, as "bora bora" phrases can run in a circle
            rank = precedes.get(rank, rank)
        text = gap = ""
        while rank >= 0 and singular(terms[rank].word) not in used:
            used.add(singular(terms[rank].word))
            text += gap + terms[rank].word
            rank, gap = follows.get(rank, (-1, ""))
        parts.append((text or term.word, term.score))
        used.add(singular(term.word))
    return parts


def describe(tokens: Tokens, texts: Sequence[str], labels: Array, k: int) -> list[Description]:
    """Describe `k` clusters, given each title's tokens, text and label. A taken label gets more words."""
    if not k:
        return []
    words, shares, scores = _top_terms(tokens, labels, k)
    descriptions, taken = [], set()
    phrases = _phrases(tokens, labels, np.where(scores >= _WORTH_NAMING / 2 * scores[:, :1], words, -1))
    written = _as_written(tokens, texts, labels, words)
    unspaced = _unspaced_terms(texts, labels, k) if any(map(has_unspaced, tokens.words)) else [[]] * k
    for number, (follows, more) in enumerate(zip(phrases, unspaced, strict=True)):
        best = zip(written[number], shares[number].tolist(), scores[number].tolist(), strict=True)
        terms = [Term(*each) for each, word in zip(best, words[number], strict=True) if word >= 0]
        parts = sorted(
            [*_parts(terms, follows), *((term.word, term.score) for term in more)], key=lambda part: -part[1]
        )
        terms = sorted(terms + more, key=lambda term: -term.score)[:TERMS]
        worthy = sum(score >= _WORTH_NAMING * terms[0].score for _, score in parts[:_LABEL_PARTS])
        fitting = sum(count <= _LABEL_WORDS for count in accumulate(len(text.split()) for text, _ in parts))
        for length in range(min(worthy, max(fitting, 1)), len(parts) + 1):
            label = ", ".join(text for text, _ in parts[:length])
            if label not in taken:
                break
        taken.add(label)
        descriptions.append(Description(label, [term for term in terms if term.score > terms[0].score / 100]))
    return descriptions
