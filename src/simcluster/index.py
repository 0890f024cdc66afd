"""The library's face. It resolves inputs and calls a job; jobs are imported on first use."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from simcluster import options, spelling
from simcluster.catalogue import Catalogue, Segment
from simcluster.editable import EditableIndex, as_id, read_source, read_verdicts
from simcluster.errors import InputError
from simcluster.options import Algorithm, Baseline, Cleaning, Level, Method, RolePairs, Roles, Settings, Task
from simcluster.store import edits
from simcluster.store.folder import Folder
from simcluster.store.manifest import is_index
from simcluster.store.memory import Memory

if TYPE_CHECKING:
    from simcluster.editable import Columns, File, Id, Table, Verdicts
    from simcluster.jobs.classify import Classified
    from simcluster.jobs.cluster import Clusters
    from simcluster.jobs.compare import ClusterComparison
    from simcluster.jobs.compare_duplicates import DuplicateComparison
    from simcluster.jobs.diversify import Diversified
    from simcluster.jobs.duplicates import Duplicates
    from simcluster.jobs.hits import Hits
    from simcluster.jobs.match import Matches
    from simcluster.jobs.pairs import Pairs
    from simcluster.jobs.result import Result
    from simcluster.tables.rows import Rows


class Index(EditableIndex):
    """A catalogue of titles, ready to search, deduplicate, match and cluster.

    >>> index = Index.build(["Grape Juice", "GRAPE JUICE", "Dish Soap"])
    >>> index.dedupe().to_frame()["group_id"].tolist()
    ['1', '1', '3']

    A table is a path, a DataFrame or a list of titles. `text` and `id` name its columns, which are found
    when left out, as are a file's `encoding`, `delimiter` and `sheet`. Threads may share an index.
    """

    @classmethod
    def build(
        cls,
        source: Table,
        *,
        text: Columns = None,
        id: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
        roles: Roles | None = None,
        titles_only: bool = Settings.titles_only,
        vectors: File = Settings.vectors,
        fit: bool = Settings.fit,
        seed: int = Settings.seed,
        cleaning: Cleaning = Settings.cleaning,
        baseline: Baseline = Settings.baseline,
    ) -> Index:
        """Index a table in memory. Each part is computed when a job first needs it.

        Other columns, such as barcodes and brands, count as evidence unless `titles_only`. Their roles are
        found, and `roles` corrects that: {"barcode": "EAN", "option": ["Size", "Colour"], "price": None}.

        `vectors` is "starter", "none", a gensim-data name, or a GloVe or word2vec file. With `fit` they
        are fitted to the catalogue; without, a title is the plain average of its words.
        """
        chosen = options.role_pairs(roles)
        rows = read_source(source, text, id, encoding, delimiter, sheet)
        reserved = (rows.id_column,) if id is not None and rows.id_column else ()
        settings = Settings(str(vectors), fit, seed, cleaning, baseline, chosen, titles_only, reserved)
        if chosen:
            from simcluster.tables.roles import find_roles

            find_roles(rows, chosen, reserved)  # refuses a column that the table lacks
        return cls(Memory(Catalogue(rows, settings)))

    @classmethod
    def open(cls, path: File, *, roles: Roles | None = None, titles_only: bool | None = None) -> Index:
        """Map a saved index. Changes go straight to its folder, and other processes' changes are seen.

        `roles` and `titles_only` overrule the index's own for the jobs of this object, and are not saved.
        """
        index = cls(Folder(Path(path)))
        index._roles, index._titles_only = options.role_pairs(roles), titles_only
        return index

    @spelling.in_notes
    def query(
        self,
        texts: Table | None = None,
        *,
        item: Id | None = None,
        k: int = options.HITS,
        method: Method = options.METHOD,
        threshold: float | None = None,
        offers: bool = False,
        baseline: bool = False,
        diverse: bool = False,
        where: Mapping[str, str] | None = None,
        columns: bool | str | Sequence[str] = False,
        text: Columns = None,
        id: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> Hits:
        """The `k` nearest items to each text, or to the item with the id `item`.

        A string is one query, so give a file of queries as a `Path`. `where` keeps items whose columns
        have the given values, `diverse` leaves out near-duplicates of better hits, and `baseline` lists
        the GloVe and the TF-IDF hits. `columns` names other columns for each hit to carry; True is all.
        """
        from simcluster.jobs.hit_origins import with_origins
        from simcluster.jobs.query import query

        items, where, item = self._items, where or {}, None if item is None else as_id(item)
        rows = None
        if not isinstance(where, Mapping) or not all(isinstance(value, str) for value in where.values()):
            raise InputError(f"where takes one text for a column, as in {{'aisle': '7'}}, not {where!r}.")
        if item is not None and texts is None:
            queries, ids = [items.title(item)], [item]
        elif item is not None or texts is None:
            raise InputError("Give either the texts to search for or an item's id.")
        elif isinstance(texts, str):
            queries, ids = [texts], ["1"]
        elif isinstance(texts, list | tuple) and all(isinstance(each, str) for each in texts):
            queries, ids = list(texts), [str(number + 1) for number in range(len(texts))]
        else:
            rows = read_source(texts, text, id, encoding, delimiter, sheet)
            queries, ids = rows.titles.to_list(), rows.ids.to_list()
        segments = (
            [Segment(items.whole, None)] if baseline or method == "tfidf" else items.segments_for(where)
        )
        hits = query(
            [Segment(self._as_opened(catalogue), alive) for catalogue, alive in segments],
            queries,
            ids,
            k=k,
            method=method,
            threshold=threshold,
            offers=offers,
            baseline=baseline,
            diverse=diverse,
            where=where,
            exclude=item,
            columns=columns,
            rows=rows,
        )
        return with_origins(hits, items, rows if item is None else items.base.rows)

    def diversify(
        self, titles: Sequence[str], *, level: Level = options.DIVERSE_LEVEL, threshold: float | None = None
    ) -> Diversified:
        """Your own ranked titles without their near-duplicates. The best ranked of each stays."""
        from simcluster.jobs.diversify import diversify

        if isinstance(titles, str):
            raise InputError(f"diversify takes a list of titles, not the one string {titles!r}.")
        titles = list(titles)
        if strays := [title for title in titles if not isinstance(title, str)]:
            raise InputError(f"Each title must be text, not {strays[0]!r}.")
        return diversify(self._items.base, titles, level=level, threshold=threshold)

    @spelling.in_notes
    def dedupe(
        self,
        *,
        method: Method = options.METHOD,
        offers: bool = False,
        source: str | None = None,
        level: Level = options.LEVEL,
        within: Columns = None,
        threshold: float | None = None,
        decisions: Verdicts | None = None,
        prefer: str | None = None,
        scheduler: str | None = None,
        workdir: File | None = None,
    ) -> Duplicates:
        """Group the rows that are one product or, at the level "variant", one product line.

        `offers` is for rows pooled from many shops, and `source` names the shop's column. Only rows that
        agree on the columns `within` are compared. `prefer`, such as "price:min", picks representatives.
        `decisions` count for this call, on top of those that `decide` has kept. `scheduler` is a Dask
        address, whose workers can all reach `workdir`.
        """
        from simcluster.jobs.dedupe import dedupe

        snapshot = self._store.snapshot()
        return dedupe(
            self._as_opened(snapshot.catalogue),
            method=method,
            offers=offers,
            source=source,
            level=level,
            within=within,
            threshold=threshold,
            decisions=edits.verdicts_in_force(snapshot, read_verdicts(decisions)),
            prefer=prefer,
            scheduler=scheduler,
            workdir=None if workdir is None else Path(workdir),
        )

    @spelling.in_notes
    def match(
        self,
        right: Table | Index,
        *,
        method: Method = options.METHOD,
        one_to_one: bool = False,
        strict: bool = False,
        threshold: float | None = None,
        within: Columns = None,
        k: int | None = None,
        decisions: Verdicts | None = None,
        right_roles: Roles | None = None,
        scheduler: str | None = None,
        workdir: File | None = None,
        text: Columns = None,
        id: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> Matches:
        """The best row of `right` for each item, or none. With `k`, the runners-up follow it.

        `strict` is for two tables worded alike. `decisions` are the filled-in questions of `doubtful()`, and
        apply to whichever of their rows the tables still have. `text` and the rest say how to read `right`.
        """
        from simcluster.jobs.match import match

        rows, roles = _read_right(right, right_roles, text, id, encoding, delimiter, sheet)
        return match(
            self._catalogue,
            rows,
            method=method,
            one_to_one=one_to_one,
            strict=strict,
            threshold=threshold,
            within=within,
            k=k,
            decisions=read_verdicts(decisions),
            right_roles=roles,
            scheduler=scheduler,
            workdir=None if workdir is None else Path(workdir),
        )

    @spelling.in_notes
    def score(
        self,
        right: Table | Index,
        pairs: Table | Iterable[tuple[Id, Id]],
        *,
        method: Method = options.METHOD,
        strict: bool = False,
        threshold: float | None = None,
        right_roles: Roles | None = None,
        text: Columns = None,
        id: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> Pairs:
        """Judge given pairs of an item and a row of `right`. A table of `pairs` has left_id and right_id."""
        from simcluster.jobs.score import score

        rows, roles = _read_right(right, right_roles, text, id, encoding, delimiter, sheet)
        return score(
            self._catalogue,
            rows,
            pairs,
            method=method,
            strict=strict,
            threshold=threshold,
            right_roles=roles,
        )

    @spelling.in_notes
    def classify(
        self,
        source: Table | None = None,
        *,
        label: str,
        text: Columns = None,
        id: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> Classified:
        """Put a table's rows into the categories of this index's column `label`.

        Without a table, fill in the index's blank labels, and list its rows that look misfiled.
        """
        from simcluster.jobs.classify import audit, classify

        if source is None:
            return audit(self._catalogue, label)
        rows = read_source(source, text, id, encoding, delimiter, sheet)
        return classify(self._store.derived, rows, label, self.settings)

    @spelling.in_notes
    def cluster(
        self,
        k: int | Literal["auto"] = "auto",
        *,
        algorithm: Algorithm = options.ALGORITHM,
        method: Method = options.CLUSTER_METHOD,
        threshold: float | None = None,
        save: bool = False,
    ) -> Clusters:
        """Sort the rows into `k` labelled clusters. With `save`, the index keeps them for `assign`."""
        from simcluster.jobs.cluster import cluster

        catalogue = self._catalogue
        clusters = cluster(catalogue, k, algorithm=algorithm, method=method, threshold=threshold)
        if save:
            self._store.keep_clustering(clusters.model)
        return clusters.with_origins(catalogue.rows)

    @spelling.in_notes
    def assign(
        self,
        source: Table,
        *,
        text: Columns = None,
        id: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> Result:
        """Put a table's rows into the clusters that `cluster(save=True)` kept. The index is not changed."""
        from simcluster.jobs.cluster import assign

        model = self._clustering()
        if model is None:
            raise InputError("This index has no saved clustering. Run cluster with --save first.")
        rows = read_source(source, text, id, encoding, delimiter, sheet)
        return assign(self._items.base, model, rows).with_origins(rows)

    @spelling.in_notes
    def compare(
        self,
        k: int | None = None,
        *,
        task: Task = options.TASK,
        truth: str | None = None,
        labels: Verdicts | None = None,
        offers: bool = False,
        source: str | None = None,
    ) -> ClusterComparison | DuplicateComparison:
        """GloVe against TF-IDF. `truth` names a column of right answers; `labels` are judged pairs."""
        options.check_choice("task", task, Task)
        if task == "clusters":
            from simcluster.jobs.compare import compare_clusters

            if labels is not None or offers or source is not None:
                raise InputError("--labels, --offers and --source are for duplicates. Add --task duplicates.")
            return compare_clusters(self._catalogue, k, truth=truth)

        if k is not None:
            raise InputError(f"k={k} is for comparing clusters. Leave it out to compare duplicates.")
        from simcluster.jobs.compare_duplicates import compare_duplicates

        pairs = None if labels is None else read_verdicts(labels)
        return compare_duplicates(self._catalogue, truth=truth, labels=pairs, offers=offers, source=source)


def _read_right(right: Table | Index, roles: Roles | None, *how: Any) -> tuple[Rows, RolePairs]:
    """The rows of the right table, and the roles that were given for it, now or when it was indexed."""
    given = options.role_pairs(roles)
    if isinstance(right, str | PathLike) and is_index(Path(right)):
        right = Index.open(right)
    if not isinstance(right, Index):
        return read_source(right, *how), given
    return right._catalogue.rows, options.overruled(right._catalogue.settings.roles, given)
