"""The four reports. Each is one `.html` file, or its plots on one `.png` or `.svg` sheet."""

from pathlib import Path
from typing import Any

from simcluster.report import plots
from simcluster.report.document import check_report_path, write
from simcluster.report.subjects import ClusterComparison, Clusters, DuplicateComparison, Duplicates, Table
from simcluster.tables.write import records_of

_TABLE_ROWS = 200


def _rows(result: Table, most: int | None = _TABLE_ROWS) -> list[dict[str, Any]]:
    return records_of(result.columns(), 0, most)


def _pair_rows(result: Table) -> list[dict[str, Any]]:
    """The first rows of a table of pairs, with the words in which the two titles differ marked."""
    from simcluster.report.duplicates import marked

    return [
        row
        | {"left_title": marked(row["left_title"], row["right_title"])}
        | {"right_title": marked(row["right_title"], row["left_title"])}
        for row in _rows(result)
    ]


def write_cluster_report(clusters: Clusters, path: Path) -> None:
    from simcluster.report.clusters import cards_of, plots_of, searchable

    check_report_path(path)
    write(
        path,
        "clusters.html",
        plots_of(clusters),
        notes=clusters.notes,
        rows=len(clusters.labels),
        k=clusters.partition.k,
        sizes=clusters.sizes.tolist(),
        algorithm=clusters.algorithm,
        method="TF-IDF" if clusters.tfidf else "GloVe",
        cards=cards_of(clusters),
        searchable=searchable(clusters),
    )


def write_cluster_comparison_report(comparison: ClusterComparison, path: Path) -> None:
    from simcluster.report.clusters import map_of

    check_report_path(path)
    glove, tfidf = comparison.entries[0], comparison.entries[-1]
    methods = _rows(comparison)

    def bars(names: dict[str, str]) -> plots.Records:
        return [
            {"method": row["method"], "figure": name, "value": row[column]}
            for column, name in names.items()
            for row in methods
        ]

    drawn = {}
    if comparison.truth is not None:
        accuracy = bars({"nmi": "NMI", "ari": "ARI", "purity": "purity"})
        drawn["accuracy"] = plots.figures("Against the truth", "Higher is better", accuracy)
        shape = bars({"balance": "balance", "largest": "share in the largest"})
        drawn["shape"] = plots.figures("Sizes", "A balance of 1 means clusters of equal size", shape)
    drawn |= {
        "glove": map_of(glove.clusters, glove.name, plots.NARROW, 480),
        "tfidf": map_of(tfidf.clusters, tfidf.name, plots.NARROW, 480),
    }
    write(
        path,
        "cluster_comparison.html",
        drawn,
        notes=comparison.notes,
        rows=len(glove.clusters.labels),
        methods=methods,
        disagreements=_rows(comparison.disagreements),
    )


def write_duplicates_report(duplicates: Duplicates, path: Path) -> None:
    from simcluster.report.duplicates import cards_of, groups_of, plots_of

    groups = groups_of(duplicates)
    write(
        path,
        "duplicates.html",
        plots_of(duplicates, groups),
        notes=duplicates.notes,
        rows=len(duplicates.rows),
        groups=len(groups),
        surplus=sum(map(len, groups)) - len(groups),
        threshold=duplicates.threshold,
        cards=cards_of(duplicates, groups),
    )


def write_duplicate_comparison_report(comparison: DuplicateComparison, path: Path) -> None:
    curves, methods = _rows(comparison.curves, None), _rows(comparison)
    hover = ("method", "threshold", "precision", "recall", "f1")
    if curves:
        drawn = {
            "curves": plots.curves(
                "Precision against recall", "Each point is a threshold", curves, "recall", "precision", hover
            ),
            "f1": plots.curves("F1 by threshold", "Higher is better", curves, "threshold", "f1", hover),
        }
    else:
        drawn = {
            "pairs": plots.counts(
                "Pairs found", "At each method's default threshold", methods, "method", "pairs"
            )
        }
    write(
        path,
        "duplicate_comparison.html",
        drawn,
        notes=comparison.notes,
        methods=methods,
        errors=_pair_rows(comparison.errors),
        disagreements=_pair_rows(comparison.disagreements),
    )
