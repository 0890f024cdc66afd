"""The best items for some texts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from operator import itemgetter

import numpy as np

from simcluster import options
from simcluster.catalogue import Catalogue, Segment
from simcluster.jobs.hits import Hit, Hits
from simcluster.jobs.searching import Asked, Found, Searcher
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.matching.ranking.scores import LEAST_GUESSED
from simcluster.options import Method
from simcluster.parallel import map_blocks
from simcluster.search.spelling import correct, may_hold_typos
from simcluster.tables import names
from simcluster.tables.rows import Rows

MAX_HITS = 10_000
_BLOCK_HITS = 5000
_DIVERSE_DEPTH = 5  # this many times k hits are fetched, so that k are left without near-duplicates
_FIRST_WINDOW = 50
# What may be an id, a barcode or a code: one word, or some short or numbered ones.
_KEY = re.compile(r"\S{1,200}|(?=.*\d)(?!.*(?<!\S)[^\W\d_]{4,}(?!\S)).{1,40}")


def query(
    segments: Sequence[Segment],
    texts: list[str],
    query_ids: list[str],
    *,
    k: int = options.HITS,
    method: Method = options.METHOD,
    threshold: float | None = None,
    offers: bool = False,
    baseline: bool = False,
    diverse: bool = False,
    where: Mapping[str, str] | None = None,
    exclude: str | None = None,
    columns: bool | str | Sequence[str] = False,
    rows: Rows | None = None,
) -> Hits:
    """`rows` are those that the texts come from, and `exclude` is the id of the item that the one text is.

    The TF-IDF method needs the catalogue as one segment.
    """
    options.check_choice("method", method, Method)
    options.check_threshold(threshold)
    k = options.whole_number("k", k, 1, MAX_HITS)
    methods: tuple[Method, ...] = ("glove", "tfidf") if baseline else (method,)
    result = Hits([], methods, _carried(segments, columns) if columns else ())
    if methods != ("hybrid",):
        rows = None
    elif exclude is not None:
        rows = _row_of(segments, exclude)
    searchers = [
        Searcher(number, segment, where or {}, offers, rows) for number, segment in enumerate(segments)
    ]
    depth = (_windows(k)[-1] if diverse else k) + (exclude is not None)
    search = _Search(searchers, texts, depth, (threshold or 0.0) - TOLERANCE, typed=exclude is None)
    found = {each: search.by(each) for each in methods}

    shown: list[Found] = []
    unanswered = 0
    for place, query_id in enumerate(query_ids):
        before, read_as = len(shown), search.corrections.get(place, "")
        for each in methods:
            listed = [hit for hit in found[each][place] if -hit[0] >= search.least and hit[3] != exclude]
            if diverse:
                notes = result.notes if len(texts) == 1 else []
                listed = _diversify(segments[0].catalogue, listed, k, each, offers, notes)
            shown += listed[:k]
            result.hits += [
                Hit._make(
                    (query_id, rank, id, title, min(-distance, 1.0), relation, each, reason, read_as, None)
                )
                for rank, (distance, _, _, id, title, (relation, reason)) in enumerate(listed[:k], 1)
            ]
        unanswered += len(shown) == before
    if columns:
        cells = _cells(segments, shown, result.carried)
        result.hits = [hit._replace(columns=own) for hit, own in zip(result.hits, cells, strict=True)]
    result.notes += next((each.evidence.notes for each in searchers if each.evidence), [])
    result.notes += _notes(texts, search.corrections, unanswered)
    return result


class _Search:
    """One call's texts against every segment. `typed` texts may hold typos, or be ids."""

    def __init__(
        self, searchers: list[Searcher], texts: list[str], k: int, least: float, *, typed: bool
    ) -> None:
        self.searchers, self.texts, self.k, self.least, self.typed = searchers, texts, k, least, typed
        self.catalogues = [searcher.catalogue for searcher in searchers]
        self.corrections: dict[int, str] = {}  # by the text's place

    def by(self, method: Method) -> list[list[Found]]:
        def search_block(start: int, stop: int) -> list[list[Found]]:
            texts = self.texts[start:stop]
            if method != "hybrid":
                return self._merged(
                    [each.search_by_cosine(texts, method, self.k, self.least) for each in self.searchers]
                )
            found = self._by_titles(Asked.read(self.catalogues, texts, np.arange(start, stop)))
            if self.typed:
                self._add_keyed(found, texts)
                self._add_corrected(found, texts, start)
            return found

        size = max(1, _BLOCK_HITS // self.k)
        if len(self.texts) > size:
            search_block(0, 1)  # builds what an in-memory index still lacks, once rather than on each thread
        return list(chain.from_iterable(map_blocks(search_block, len(self.texts), size, "Searching")))

    def _by_titles(self, asked: Asked) -> list[list[Found]]:
        return self._merged([each.search(asked, self.k, self.least) for each in self.searchers])

    def _merged(self, by_segment: list[list[list[Found]]]) -> list[list[Found]]:
        if len(by_segment) == 1:
            return by_segment[0]
        return [self._best(chain(*lists)) for lists in zip(*by_segment, strict=True)]

    def _best(self, hits: Iterable[Found]) -> list[Found]:
        """The best hits, each item once. Equal scores keep their order."""
        by_id: dict[str, Found] = {}
        for hit in sorted(hits, key=itemgetter(0)):
            by_id.setdefault(hit[3], hit)
        return list(by_id.values())[: self.k]

    def _add_keyed(self, found: list[list[Found]], texts: list[str]) -> None:
        """Put first the items whose id, barcode or code a text is."""
        keys = {at: text.strip() for at, text in enumerate(texts) if _KEY.fullmatch(text.strip())}
        keyed: dict[int, list[Found]] = {}
        for searcher in self.searchers if keys else ():
            for at, row, reason in _rows_with_keys(searcher.catalogue, keys):
                if searcher.lives(row):
                    keyed.setdefault(at, []).append(searcher.hit(row, reason))
        for at, hits in keyed.items():
            found[at] = self._best(hits + found[at])

    def _add_corrected(self, found: list[list[Found]], texts: list[str], start: int) -> None:
        """Search again with typos corrected, unless a text is a title as it stands."""
        inexact = [at for at, hits in enumerate(found) if not hits or hits[0][0] > -1]
        if not (inexact := [at for at in inexact if may_hold_typos(texts[at])]):
            return
        lexicons = [each.lexicon for each in self.catalogues]
        counts = [each.corpus.postings for each in self.catalogues]
        corrected = correct([texts[at] for at in inexact], lexicons, counts)
        if not (
            changed := {at: text for at, text in zip(inexact, corrected, strict=True) if text != texts[at]}
        ):
            return
        places = start + np.array(list(changed))
        typed = Asked.read(self.catalogues, [texts[at] for at in changed], places).queries.corpus
        asked = Asked.read(self.catalogues, list(changed.values()), places)
        again = self._by_titles(asked._replace(as_typed=typed))
        for (at, text), hits in zip(changed.items(), again, strict=True):
            if hits and (not found[at] or hits[0][0] < max(found[at][0][0], -LEAST_GUESSED)):
                found[at] = self._best(found[at] + hits)
                self.corrections[start + at] = text


def _row_of(segments: Sequence[Segment], id: str) -> Rows | None:
    for catalogue, alive in segments:
        row = catalogue.id_lookup.find(catalogue.rows.ids, [id]).get(id)
        if row is not None and (alive is None or alive[row]):
            return catalogue.rows.take(np.array([row]))
    return None


def _rows_with_keys(catalogue: Catalogue, keys: dict[int, str]) -> list[tuple[int, int, str]]:
    """The place of a key, a row that has it, and the reason. Row numbers are no keys."""
    found = []
    if catalogue.rows.id_column is not None:
        spellings = {at: dict.fromkeys([key, key.upper(), key.lower()]) for at, key in keys.items()}
        by_id = catalogue.id_lookup.find(catalogue.rows.ids, list(chain(*spellings.values())))
        found += [(at, by_id[id], "its id") for at, ids in spellings.items() for id in ids if id in by_id]
    # A plain word is no code, and so need not wait for the table to be loaded.
    if coded := [at for at, key in keys.items() if not key.isalpha()]:
        in_columns = catalogue.columns.find([keys[at] for at in coded])
        found += [(coded[place], row, f"its {column}") for place, row, column in in_columns]
    return found


def _carried(segments: Sequence[Segment], wanted: bool | str | Sequence[str]) -> list[str]:
    """The names of the columns that hits carry. True stands for all but the id and the title."""
    rows = segments[0].catalogue.rows
    known = list(dict.fromkeys(chain(*(each.catalogue.rows.table.column_names for each in segments))))
    if isinstance(wanted, bool):
        shown = {rows.id_column, *(rows.text_columns if len(rows.text_columns) == 1 else ())}
        return [name for name in known if name not in shown]
    return list(dict.fromkeys(names.resolve(name, known) for name in names.as_list(wanted)))


def _cells(segments: Sequence[Segment], hits: list[Found], carried: Sequence[str]) -> list[dict[str, str]]:
    from simcluster.tables.arrow import to_arrow

    cells = []
    for number, segment in enumerate(segments):
        table = segment.catalogue.rows.table
        rows = np.array([hit[2] for hit in hits if hit[1] == number], np.int64)
        held = table.select([name for name in carried if name in table.column_names])
        cells.append(iter(held.take(to_arrow(rows)).to_pylist()))
    return [dict.fromkeys(carried, "") | next(cells[hit[1]], {}) for hit in hits]


def _notes(texts: list[str], corrections: dict[int, str], unanswered: int) -> list[str]:
    notes = []
    if corrections:
        first = min(corrections)
        more = f" In all, {len(corrections):,} queries were corrected: see read_as." * (len(corrections) > 1)
        notes.append(f"Read {texts[first]!r} as {corrections[first]!r}.{more}")
    if unanswered:
        notes.append(
            "Nothing was found" + f" for {unanswered:,} of {len(texts):,} queries" * (len(texts) > 1) + "."
        )
    return notes


def _windows(k: int) -> list[int]:
    """The lengths of the list at which near-duplicates are taken out. A larger k only adds longer ones."""
    windows = [_FIRST_WINDOW]
    while windows[-1] < k * _DIVERSE_DEPTH:
        windows.append(2 * windows[-1])
    return windows


def _diversify(
    catalogue: Catalogue, listed: list[Found], k: int, method: Method, offers: bool, notes: list[str]
) -> list[Found]:
    from simcluster.jobs.diversify import diversify, diversity_of

    titles = [hit[4] for hit in listed]
    level = options.DIVERSE_LEVEL if method == "hybrid" and not offers else options.LEVEL
    kept: list[int] = []
    for start, stop in pairwise([0, *_windows(k)]):
        if len(kept) < k and start < len(titles):
            left = diversify(catalogue, titles[:stop], level=level, method=method, offers=offers)
            kept += [position for position in left.kept if position >= start]
    before, after = (
        diversity_of(catalogue, titles[:k]),
        diversity_of(catalogue, [titles[at] for at in kept[:k]]),
    )
    notes.append(
        f"Without near-duplicates, the diversity of the {method} hits went from {before:.2f} to {after:.2f}."
    )
    return [listed[position] for position in kept]
