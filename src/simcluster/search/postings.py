"""Rare-term postings: the titles that share a title's rarest terms.

The terms are stems, joined neighbours ("kt" + "410"), both ends of long words (a typo leaves one end
whole), and the whole set of stems. A posting is one integer, a term's hash above a title's number, so
the index is one sorted array.
"""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.errors import InputError
from simcluster.kernels import as_int, kernel, prefetch, step
from simcluster.parallel import map_blocks
from simcluster.text.hashing import FACTOR, START, hash_letters, mix
from simcluster.text.reading import Reading
from simcluster.text.tokens import BREAK
from simcluster.text.vocabulary import DENIED, NUMBER, QUANTITY, SILENT, hash_word

TITLE_BITS = 26
_TITLE = np.uint64((1 << TITLE_BITS) - 1)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it moves a hash into the top bits
_TERMS_PER_TOKEN = 4
_END_LETTERS = 4
_PROBED_TOKENS = 128  # a document searches with its opening
_POSTED, _WEIGHED = 20_000, 5000  # titles at a time
_AHEAD = 16  # tokens
# How much a shared term counts, beside its rarity.
_STEM, _JOINED, _END, _BAG, _NEARLY_BAG = 1.0, 0.7, 0.3, 10.0, 2.0


class Postings(NamedTuple):
    entries: Array  # uint64, sorted
    directory: Array  # uint32: where the entries with each value of the top bits start
    sizes: Array  # float32: divides a title's score; as built, a root of its number of terms


class Effort(NamedTuple):
    """How hard each title searches."""

    titles: int  # to list
    postings: int  # to read
    least_share: float = 0.0  # of the terms that were read, by weight, which a listed title must hold


def build(reading: Reading, titles: Array, blocks: Array) -> Postings:
    """Index `titles` by their place in that array. Only a search in a title's block finds it.

    A title in a negative block is left out.
    """
    if len(titles) >= 1 << TITLE_BITS:
        raise InputError(
            f"{len(titles):,} distinct titles are over the limit of {1 << TITLE_BITS:,}. Split the table."
        )
    sizes = np.empty(len(titles), np.float32)

    def post_batch(start: int, stop: int) -> Array:
        batch = titles[start:stop]
        most = (reading.offsets[batch + 1] - reading.offsets[batch]).sum() * _TERMS_PER_TOKEN + len(batch)
        entries = np.empty(most, np.uint64)
        return entries[
            : _post(reading, titles, blocks, start, stop, entries, np.empty(most, np.float32), sizes)
        ]

    entries = np.concatenate(map_blocks(post_batch, len(titles), _POSTED))
    entries.sort()
    directory = np.zeros(len(entries) // 6 + 2, np.uint32)
    return Postings(entries[: _finish(entries, directory)], directory, sizes)


def weigh(reading: Reading, postings: Postings, *, included: bool) -> None:
    """Fill in how rare each token is in `postings`, counting its own title unless that is `included`."""
    map_blocks(
        lambda start, stop: _weigh(reading, start, stop, postings, 1 - included), reading.size, _WEIGHED
    )


def search(
    postings: Postings, reading: Reading, searchers: Array, blocks: Array, anchors: Array, effort: Effort
) -> Array:
    """The best titles for each of `reading`'s `searchers`, best first, then -1.

    Each reads the postings of its block, rarest terms first. A list that is too long is read around the
    searcher's anchor, a title's number: titles are in order of length, so those are the likeliest.
    """
    found = np.empty((len(searchers), effort.titles), np.int32)
    most = _PROBED_TOKENS * (_TERMS_PER_TOKEN + 1) + 1
    terms = (np.empty(most, np.uint64), np.empty(most, np.float32), np.empty(most, int), np.empty(most, int))
    slots = 1 << (4 * effort.postings).bit_length()
    tally = (
        np.empty(slots, np.int32),
        np.empty(slots, np.float32),
        np.empty(effort.postings + 1, np.int32),
    )
    best = np.empty(effort.titles, np.float32)
    _search(
        postings, reading, searchers, blocks, anchors, float(effort.least_share), found, best, terms, tally
    )
    return found


def count_holders(postings: Postings, reading: Reading, stems: Array) -> Array:
    """For rows of three stems, sample the titles that hold the first. Counts them by whether they also
    hold the second (axis 1) and the third (axis 2).
    """
    counts = np.zeros((len(stems), 2, 2), np.int32)
    _count_holders(postings, reading, stems, counts)
    return counts


def count_terms(postings: Postings, terms: Array) -> Array:
    """How many titles hold each term: a stem, or a `phrase_term`."""
    counts = np.empty(len(terms), np.int32)
    _count_terms(postings, terms, counts)
    return counts


def phrase_term(first: str, last: str) -> int:
    """The term of two neighbouring words, as `joined` gives it to kernels."""
    plural = len(last) > 3 and last[-1] == "s" and last[-2] != "s"
    return hash_word(first + last[: len(last) - plural])


@step
def _key(term: Any, block: int) -> Any:
    return mix(mix(START, block), term) * _SPREAD & ~_TITLE


@step
def joined(letters: Array, first: Any, last: Any) -> Any:
    """The stem that two neighbours would have as one word."""
    stop = as_int(last.start) + last.length
    plural = last.length > 3 and letters[stop - 1] == ord("s") and letters[stop - 2] != ord("s")
    return hash_letters(letters, as_int(first.start), stop - plural)


@step
def _terms(reading: Any, title: int, most_tokens: int, terms: Array, weights: Array) -> int:
    """List a title's terms, and return how many there are."""
    first, count = reading.offsets[title], 0
    for at in range(first, min(reading.offsets[title + 1], first + most_tokens)):
        token = reading.tokens[at]
        start, stop = as_int(token.start), as_int(token.start) + token.length
        if token.role < SILENT:
            terms[count], weights[count] = token.stem, _STEM
            count += 1
        if at > first and token.gap != BREAK:
            terms[count], weights[count] = joined(reading.letters, reading.tokens[at - 1], token), _JOINED
            count += 1
        if token.role == QUANTITY or token.flags & DENIED:  # also as written
            terms[count], weights[count] = hash_letters(reading.letters, start, stop), _END
            count += 1
        elif token.length > _END_LETTERS and token.role <= NUMBER:
            terms[count], weights[count] = hash_letters(reading.letters, start, start + _END_LETTERS), _END
            terms[count + 1], weights[count + 1] = (
                hash_letters(reading.letters, stop - _END_LETTERS, stop),
                _END,
            )
            terms[count + 1] = ~terms[count + 1]
            terms[count] += FACTOR
            count += 2
    if count:
        terms[count], weights[count] = reading.summaries[title].bag, _BAG
        count += 1
    return count


@kernel
def _post(
    reading: Any,
    titles: Array,
    blocks: Array,
    start: int,
    stop: int,
    entries: Array,
    weights: Array,
    sizes: Array,
) -> int:
    filled = 0
    for title in range(start, stop):
        count = (
            _terms(reading, as_int(titles[title]), len(entries), entries[filled:], weights)
            if blocks[title] >= 0
            else 0
        )
        for at in range(filled, filled + count):
            entries[at] = _key(entries[at], as_int(blocks[title])) | np.uint64(title)
        sizes[title] = (count + 4.0) ** 0.25
        filled += count
    return filled


@step
def _bucket(key: Any, directory: Array) -> int:
    return as_int(((key >> np.uint64(32)) * np.uint64(len(directory) - 1)) >> np.uint64(32))


@kernel
def _finish(entries: Array, directory: Array) -> int:
    """Drop repeated entries, fill the directory, and return how many entries are left."""
    kept = 0
    for entry in entries:
        if kept == 0 or entry != entries[kept - 1]:
            entries[kept] = entry
            directory[_bucket(entry, directory) + 1] += 1
            kept += 1
    for bucket in range(1, len(directory)):
        directory[bucket] += directory[bucket - 1]
    return kept


@step
def _first_from(entries: Array, low: int, high: int, key: Any) -> int:
    if low < high and entries[high - 1] < key:
        return high
    while low < high and entries[low] < key:
        middle = (low + high) >> 1
        if entries[middle] < key:
            low = middle + 1
        else:
            low, high = low + 1, middle
    return low


@step
def _span(postings: Any, key: Any) -> tuple[int, int]:
    """Where a term's entries start and stop."""
    bucket = _bucket(key, postings.directory)
    low, high = as_int(postings.directory[bucket]), as_int(postings.directory[bucket + 1])
    low = _first_from(postings.entries, low, high, key)
    return low, _first_from(postings.entries, low, high, key | _TITLE)


@step
def _fetch_terms(postings: Any, reading: Any, at: int, entries: bool) -> None:
    """Start to fetch a token's places in the directory, or the entries to which those lead."""
    token = reading.tokens[at]
    for term in (token.stem, joined(reading.letters, reading.tokens[max(at - 1, 0)], token)):
        bucket = _bucket(_key(term, as_int(0)), postings.directory)
        if entries:
            prefetch(postings.entries, postings.directory[bucket])
        else:
            prefetch(postings.directory, bucket)


@kernel
def _weigh(reading: Any, start: int, stop: int, postings: Any, own: int) -> None:
    # The padding keeps weights in a tiny catalogue like those in a small one.
    most, block = np.log(len(postings.sizes) + 200.0), as_int(0)
    last = reading.offsets[stop] - 1
    for title in range(start, stop):
        for at in range(reading.offsets[title], reading.offsets[title + 1]):
            _fetch_terms(postings, reading, min(at + _AHEAD, last), False)
            _fetch_terms(postings, reading, min(at + _AHEAD // 2, last), True)
            token = reading.tokens[at]
            low, high = _span(postings, _key(token.stem, block))
            token.titles = min(high - low + own, 65535)
            token.weight = 1.0 - np.log(max(high - low + own, 1)) / most if token.role < SILENT else 0.0
            if at > reading.offsets[title] and token.gap != BREAK:
                low, high = _span(
                    postings, _key(joined(reading.letters, reading.tokens[at - 1], token), block)
                )
                token.pair_titles = min(high - low + own, 65535)


@step
def _look_up(postings: Any, reading: Any, title: int, block: int, buffers: Any) -> int:
    """Find a searcher's terms. Returns how many have postings: their starts, and their packed lengths and
    places in order of length.
    """
    terms, weights, starts, lengths = buffers
    count = _terms(reading, title, as_int(_PROBED_TOKENS), terms, weights)
    tokens = reading.tokens[reading.offsets[title] : reading.offsets[title + 1]]
    for token in tokens[: _PROBED_TOKENS * (2 < len(tokens) <= _PROBED_TOKENS)]:
        if token.role < QUANTITY:  # find the titles that lack just this word
            terms[count], weights[count] = reading.summaries[title].bag - mix(START, token.stem), _NEARLY_BAG
            count += 1
    for term in range(count):
        terms[term] = _key(terms[term], block)
        prefetch(postings.directory, _bucket(terms[term], postings.directory))
    for term in range(count):
        prefetch(postings.entries, postings.directory[_bucket(terms[term], postings.directory)])
    listed = 0
    for term in range(count):
        starts[term], stop = _span(postings, terms[term])
        if stop > starts[term]:
            at, packed = listed, (stop - starts[term]) << 16 | term
            while at > 0 and lengths[at - 1] > packed:
                lengths[at], at = lengths[at - 1], at - 1
            lengths[at], listed = packed, listed + 1
    return listed


@step
def _add_up(entries: Array, sizes: Array, weight: float, tally: Any, used: int) -> int:
    slot_titles, slot_scores, used_slots = tally  # a hash table, which stays in the processor's cache
    mask = np.uint64(len(slot_titles) - 1)
    for entry in entries:
        title = np.int32(entry & _TITLE)
        prefetch(sizes, as_int(title))
        slot = ((entry & _TITLE) * _SPREAD >> np.uint64(40)) & mask
        while (slot_titles[slot] != title) & (slot_titles[slot] >= 0):
            slot = (slot + np.uint64(1)) & mask
        fresh = slot_titles[slot] < 0
        slot_titles[slot], slot_scores[slot] = title, weight + (0.0 if fresh else slot_scores[slot])
        used_slots[used] = slot
        used += fresh
    return used


@kernel
def _search(
    postings: Any, reading: Any, searchers: Array, blocks: Array, anchors: Array, least_share: float,
    found: Array, best: Array, buffers: Any, tally: Any,
) -> None:  # fmt: skip
    terms, weights, starts, lengths = buffers
    slot_titles, slot_scores, used_slots = tally
    k, most = len(best), np.log(len(postings.sizes) + 200.0)
    for slot in range(len(slot_titles)):
        slot_titles[slot] = -1
    for row in range(len(searchers)):
        for at in range(k):
            found[row, at] = -1
        if blocks[row] < 0:
            continue
        left, used, read = len(used_slots) - 1, 0, 0.0
        for packed in lengths[
            : _look_up(postings, reading, as_int(searchers[row]), as_int(blocks[row]), buffers)
        ]:
            term, length = packed & 0xFFFF, packed >> 16
            low, weight = starts[term], weights[term] * (most - np.log(length)) ** 2
            if length > left:
                middle = _first_from(
                    postings.entries, low, low + length, terms[term] | np.uint64(anchors[row])
                )
                low, length = max(low, min(middle - left // 2, low + length - left)), left
            elif length > 1 and weights[term] <= _STEM:
                read += weight
            used = _add_up(postings.entries[low : low + length], postings.sizes, weight, tally, used)
            left -= length
            if left == 0:
                break

        kept = 0
        for slot in used_slots[:used]:
            title, slot_titles[slot] = slot_titles[slot], -1
            if slot_scores[slot] < least_share * read:
                continue
            score = slot_scores[slot] / postings.sizes[title]
            if kept < k or score > best[k - 1]:
                kept = min(kept + 1, k)
                at = kept - 1
                while at > 0 and best[at - 1] < score:
                    best[at], found[row, at] = best[at - 1], found[row, at - 1]
                    at -= 1
                best[at], found[row, at] = score, title


@kernel
def _count_terms(postings: Any, terms: Array, counts: Array) -> None:
    for at in range(len(terms)):
        low, high = _span(postings, _key(terms[at], as_int(0)))
        counts[at] = high - low


@kernel
def _count_holders(postings: Any, reading: Any, stems: Array, counts: Array) -> None:
    for row in range(len(stems)):
        low, high = _span(postings, _key(stems[row, 0], as_int(0)))
        for at in range(low, high, 1 + (high - low) // 100):
            title, has_second, has_third = as_int(postings.entries[at] & _TITLE), False, False
            for token in reading.tokens[reading.offsets[title] : reading.offsets[title + 1]]:
                has_second |= token.stem == stems[row, 1]
                has_third |= token.stem == stems[row, 2]
            counts[row, as_int(has_second), as_int(has_third)] += 1
