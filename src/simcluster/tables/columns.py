"""Finding the column of titles, by header and by content."""

import re
from enum import IntEnum
from functools import cached_property
from statistics import fmean, median

import pyarrow as pa
import pyarrow.compute as pc

from simcluster.errors import InputError
from simcluster.tables import arrow, headers, names

_READ_CELLS = 300
_COUNTED_CELLS = 50_000
_PROSE_CHARACTERS = 150
_MOST_WORDS = 12
# Chinese, Japanese and Thai have no spaces, so there two characters count as a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_]{2,}")
_NOT_A_TITLE = re.compile(r"""https?://.*|[\[{]["{\]}].*|(?=[!-~]*[\d_@])[!-~]+""", re.DOTALL)


class Claim(IntEnum):
    """How strongly a header says that its column holds the titles. Lower is stronger."""

    TITLE = 0  # "title", "product name"
    NAME = 1  # "name", which may be a supplier's
    PRODUCT = 2  # "item", "item description", "text"
    LOOSE = 3  # "description", "wine name"
    NONE = 4  # a header of unknown words
    OTHER = 5  # "brand", "category name", "id"


def claim_of(header: str) -> Claim:
    kinds = headers.meaning(header)
    if kinds & headers.TEXT and "counter" in kinds:  # "line description"
        kinds = kinds - {"counter"} | {"vague"}
    if not kinds <= headers.TEXT | {"product", "vague", "rows", "unknown"}:
        return Claim.OTHER
    if kinds & {"unknown", "vague", "rows"}:
        return Claim.LOOSE if kinds & headers.TEXT else Claim.NONE
    if "title" in kinds or {"product", "name"} <= kinds:
        return Claim.TITLE
    if "name" in kinds:
        return Claim.NAME
    return Claim.LOOSE if "description" in kinds and "product" not in kinds else Claim.PRODUCT


def promises_titles(header: str) -> bool:
    """Whether the header alone is reason enough to look for titles in a table that may have none."""
    return claim_of(header) <= Claim.NAME or names.key(header) in headers.lists()["plain_texts"]


class _Column:
    def __init__(self, table: pa.Table, name: str) -> None:
        self.name, self._cells, self.claim = name, table[name], claim_of(name)
        self.size = min(table.num_rows, _COUNTED_CELLS)
        if self.claim == Claim.PRODUCT and "description" in headers.meaning(name) and self.is_prose:
            self.claim = Claim.LOOSE

    @cached_property
    def _counted(self) -> pa.Array:
        return arrow.spread(self._cells, _COUNTED_CELLS)

    @cached_property
    def _distinct(self) -> pa.Array:
        cells = pc.unique(self._counted)
        return cells.filter(arrow.to_arrow(~arrow.is_blank(cells)))

    @cached_property
    def _sample(self) -> list[str]:
        return [cell.strip()[:1000] for cell in arrow.spread(self._distinct, _READ_CELLS).to_pylist()]

    @cached_property
    def texts(self) -> list[str]:
        """Some different cells that are words, and not numbers, codes or links."""
        is_text = self.claim == Claim.TITLE  # under such a header, a bare model number is a title too
        return [
            cell
            for cell in self._sample
            if _WORD.search(cell) and (is_text or not _NOT_A_TITLE.fullmatch(cell))
        ]

    @cached_property
    def variety(self) -> float:
        """About how many different texts there are: many for titles, few for categories and suppliers."""
        return len(self._distinct) * len(self.texts) / max(len(self._sample), 1)

    @cached_property
    def words(self) -> float:
        return fmean(min(len(_WORD.findall(text)), _MOST_WORDS) for text in self.texts)

    @property
    def is_prose(self) -> bool:
        return bool(self.texts) and median(map(len, self.texts)) > _PROSE_CHARACTERS

    @property
    def is_repetitive(self) -> bool:
        return 5 * self.variety <= (~arrow.is_blank(self._counted)).sum()


def find_text(table: pa.Table, id_column: str | None, name: str) -> str:
    """The column of titles. A wrong one would merge unlike rows, so two likely ones are an error."""
    others = [column for column in table.column_names if column != id_column] or table.column_names
    if table.num_columns == 1:
        return others[0]
    columns = sorted((_Column(table, column) for column in others), key=_by_header)
    likely = [column for column in columns if column.claim < Claim.OTHER]
    if len(likely) == 1 and likely[0].claim <= Claim.NAME:
        return likely[0].name
    if table.num_columns == 2:  # ids and one more, such as a list of brands or of aisles
        likely = likely if any(column.texts for column in likely) else [*likely, *_unlike_ids(columns)]
    leaders = _leaders(likely)
    if len(leaders) == 1:
        leader = leaders[0]
        leaders += [column for column in likely if column is not leader and _is_rival(column, leader)]
        is_guess = leader.claim >= Claim.LOOSE and not headers.names_text(leader.name)
        if len(leaders) == 1 and not (is_guess and table.num_columns > 2 and leader.is_repetitive):
            return leader.name
    shown = [f"{column.name!r} (such as {column.texts[0][:40]!r})" for column in leaders[:3] if column.texts]
    hint = f"It could be {' or '.join(shown)}. " if shown else ""
    raise InputError(
        f"Which column of {name} holds the titles? {hint}"
        f"Name it with --text. The columns are: {names.listed(table.column_names)}."
    )


def _by_header(column: _Column) -> tuple[int, bool, bool]:
    kinds = headers.meaning(column.name)
    return column.claim, "title" not in kinds, names.key(column.name) != "title"


def _unlike_ids(columns: list[_Column]) -> list[_Column]:
    return [
        each for each in columns if each.claim == Claim.OTHER and headers.plain_id_rank(each.name) is None
    ]


def _leaders(columns: list[_Column]) -> list[_Column]:
    """The best of columns that are sorted by their headers, or several that content cannot tell apart."""
    named = [column for column in columns if column.claim <= Claim.LOOSE and headers.names_text(column.name)]
    first = next((column for column in columns if column.texts), None)
    if first is None or (named and named[0].claim <= Claim.NAME and first.claim > Claim.LOOSE):
        return named[:1]
    if first.claim < Claim.LOOSE:
        return [first]
    equals = [column for column in columns if column.claim == first.claim and column.texts]
    most = max(column.variety for column in equals)
    short = [column for column in equals if not column.is_prose]
    if any(column.words >= 2 and column.variety >= 0.8 * most for column in short):
        equals = short  # a title is preferred to the long description beside it
    best = max(column.variety * column.words for column in equals)
    return [column for column in equals if 2 * column.variety * column.words > best]


def _is_rival(column: _Column, leader: _Column) -> bool:
    """Whether a column has so many more different texts that the leader may hold categories or suppliers."""
    if leader.claim == Claim.TITLE:
        times, least = (10, 30) if column.claim <= Claim.LOOSE else (50, 1000)
    else:
        is_close = column.claim <= Claim.PRODUCT or not headers.names_text(leader.name)
        times, least = (2, 3) if is_close else (3, 6)
    needed = max(times * leader.variety, least)
    return (
        needed <= column.size
        and needed <= column.variety
        and (column.claim < Claim.NONE or column.words >= 2)
    )
