"""Arguments and options that several commands take, each declared once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from typer import Argument, Option

from simcluster import options
from simcluster.options import Baseline, Droppable, Method, Role, Settings

_READING, _VECTORS, _CLEANING = "Reading tables", "Word vectors", "Cleaning"
_COLUMNS, _RIGHT = "Other columns", "The right table"
_BASELINE, _DASK, _RUNNING = "TF-IDF baseline", "Several machines", "Running"
_THRESHOLDS = ", ".join(
    f"{value} for {method}" + f" ({offers} for offers, match and score)" * (offers != value)
    for method, value in options.THRESHOLDS.items()
    for offers in [options.OFFERS_THRESHOLDS[method]]
)


def option(*names: str, value: str = "", help: str, panel: str | None = None, **more: Any) -> Any:
    """`value` is what the help calls the option's value; a flag has none."""
    return Option(*names, metavar=value, help=help, rich_help_panel=panel, **more)


Catalog = Annotated[Path, Argument(metavar="CATALOG", help="A table, or an index folder.")]
IndexFolder = Annotated[Path, Argument(metavar="INDEX", help="An index folder, from build-index.")]
Table = Annotated[
    Path,
    Argument(
        metavar="TABLE",
        help="CSV, TSV, plain lines, JSON, JSON Lines, Parquet, xlsx, a folder of texts, or - for stdin.",
    ),
]
Output = Annotated[
    Path | None,
    option(
        "-o",
        "--output",
        value="FILE",
        help="Write .csv, .tsv, .jsonl, .parquet or .xlsx. Without it: a summary, or CSV in a pipe.",
    ),
]
Report = Annotated[
    Path | None, option(value="FILE", help="Write a self-contained .html page, or its plots as .png or .svg.")
]
MethodOption = Annotated[
    Method,
    option(value="NAME", help="glove or tfidf for a plain cosine; hybrid for both and the pair scorer."),
]
Threshold = Annotated[
    float | None,
    option(value="X", help=f"The lowest score at which two rows are one product. Default: {_THRESHOLDS}."),
]
Offers = Annotated[
    bool, option("--offers", help="The titles come from many shops, each with its own wording.")
]
Source = Annotated[
    str | None,
    option(
        value="COLUMN", help="The shop's column. Implies --offers. A group holds one offer from each shop."
    ),
]
Strict = Annotated[
    bool, option("--strict", help="The tables are worded alike, so an extra word means another product.")
]
Scheduler = Annotated[
    str | None, option(value="ADDRESS", help="Run the blocks on this Dask cluster.", panel=_DASK)
]
Workdir = Annotated[
    Path | None,
    option(
        value="FOLDER",
        help=f"Storage that all Dask workers share. Default: {options.WORKDIR}.",
        panel=_DASK,
    ),
]


@dataclass
class Running:
    threads: Annotated[
        int | None,
        option(value="N", min=1, help="Default: every core. Results do not depend on it.", panel=_RUNNING),
    ] = None
    quiet: Annotated[
        bool, option("-q", "--quiet", help="Show no notes and no progress bars.", panel=_RUNNING)
    ] = False


@dataclass
class Reading:
    text: Annotated[
        list[str] | None,
        option(value="COLUMN", help="The titles; repeat to join columns. Found if left out.", panel=_READING),
    ] = None
    id: Annotated[
        str | None,
        option(value="COLUMN", help="The ids, or none for row numbers. Found if left out.", panel=_READING),
    ] = None
    encoding: Annotated[
        str | None, option(value="NAME", help="Such as cp1252. Found if left out.", panel=_READING)
    ] = None
    delimiter: Annotated[
        str | None, option(value="CHAR", help="One character, or tab. Found if left out.", panel=_READING)
    ] = None
    sheet: Annotated[
        str | None, option(value="NAME", help="The sheet of a workbook. Found if left out.", panel=_READING)
    ] = None


@dataclass
class RightTable:
    """How the right table is read, where that differs from the left one."""

    right_text: Annotated[
        list[str] | None, option(value="COLUMN", help="Its titles, if not those of --text.", panel=_RIGHT)
    ] = None
    right_id: Annotated[
        str | None, option(value="COLUMN", help="Its ids, if not those of --id.", panel=_RIGHT)
    ] = None
    right_sheet: Annotated[
        str | None, option(value="NAME", help="Its sheet, if not that of --sheet.", panel=_RIGHT)
    ] = None
    right_role: Annotated[
        list[str] | None,
        option(value="ROLE=COLUMN", help="Its roles, if not those of --role. Repeatable.", panel=_RIGHT),
    ] = None


@dataclass
class Building:
    """How a table is indexed. None stands for an option that was left out, and agrees with any index."""

    roles: Annotated[
        list[str] | None,
        option(
            "--role",
            value="ROLE=COLUMN",
            help=f"What a column holds: {', '.join(get_args(Role))}. Found if left out. "
            "Repeatable; price=none switches a role off.",
            panel=_COLUMNS,
        ),
    ] = None
    titles_only: Annotated[
        bool | None, option("--titles-only", help="Judge by the titles, and no other column.", panel=_COLUMNS)
    ] = None
    vectors: Annotated[
        str | None,
        option(
            value="SOURCE",
            help="starter, none, a gensim-data name such as glove-wiki-gigaword-50, or a GloVe or word2vec "
            f"file. Default: {Settings.vectors}.",
            panel=_VECTORS,
        ),
    ] = None
    fit: Annotated[
        bool | None,
        option(
            "--fit/--no-fit",
            help="Fit GloVe to the catalogue (the default), or average the vectors as they are.",
            panel=_VECTORS,
        ),
    ] = None
    seed: Annotated[
        int | None,
        option(
            value="N",
            help=f"For the fit and for clustering. Default: {Settings.seed}.",
            panel=_VECTORS,
        ),
    ] = None
    extract: Annotated[
        str | None,
        option(value="REGEX", help="Keep only the match, or its first group.", panel=_CLEANING),
    ] = None
    drop: Annotated[
        list[str] | None,
        option(
            value="KINDS", help=f"Any of {', '.join(get_args(Droppable))}, joined by commas.", panel=_CLEANING
        ),
    ] = None
    brands: Annotated[
        str | None,
        option(
            value="SOURCE", help="The brands to drop: a column, or a file of one a line.", panel=_CLEANING
        ),
    ] = None
    stem: Annotated[
        str | None, option(value="LANGUAGE", help="Stem words with Snowball, as in english.", panel=_CLEANING)
    ] = None
    tokens: Annotated[
        Literal["simcluster", "sklearn"] | None,
        option(value="NAME", help=f"simcluster or sklearn. Default: {Baseline.tokens}.", panel=_BASELINE),
    ] = None
    analyzer: Annotated[
        Literal["word", "char"] | None,
        option(value="KIND", help=f"word or char n-grams. Default: {Baseline.analyzer}.", panel=_BASELINE),
    ] = None
    ngrams: Annotated[
        str | None, option(value="RANGE", help="The n-gram lengths, such as 2 or 1-4.", panel=_BASELINE)
    ] = None
    min_df: Annotated[
        float | None,
        option(value="X", help="Leave out terms in fewer titles: a share, or a count.", panel=_BASELINE),
    ] = None
    max_df: Annotated[
        float | None,
        option(value="X", help="Leave out terms in more titles: a share, or a count.", panel=_BASELINE),
    ] = None
    max_features: Annotated[
        int | None, option(value="N", help="Keep only the commonest terms.", panel=_BASELINE)
    ] = None
    binary: Annotated[
        bool | None, option("--binary", help="Use binary counts in place of TF-IDF.", panel=_BASELINE)
    ] = None
