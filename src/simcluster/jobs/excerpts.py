"""The examples that show a person what a cluster holds."""

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.options import Cleaning
from simcluster.tables.wording import shorten
from simcluster.text.cleaning import clean

LENGTH = 80
_EXAMPLES = 3


def examples_among(members: Array) -> Array:
    """A few of the members, which come most typical first.

    They are taken from across the first half, because the very first ones are near-duplicates.
    """
    return members[:: max(len(members) // (2 * _EXAMPLES), 1)][:_EXAMPLES]


def excerpts_of(catalogue: Catalogue, rows: Array, length: int = LENGTH) -> list[str]:
    """These rows' titles, or the part that the index extracts, each on one short line."""
    extracted = clean(catalogue.rows.titles.take(rows), Cleaning(extract=catalogue.settings.cleaning.extract))
    return [shorten(title, length) for title in extracted]
