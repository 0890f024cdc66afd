"""Pairing the variant rows of two products by their options, such as size M."""

from collections.abc import Hashable, Iterable

import numpy as np

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.matching.evidence.columns import cells
from simcluster.search.english import read_texts
from simcluster.tables import arrow
from simcluster.tables.roles import find_roles
from simcluster.tables.rows import Rows

NO_OPTIONS, MISSING = -1, -2


def option_columns(catalogue: Catalogue) -> list[str]:
    settings = catalogue.settings
    return find_roles(catalogue.rows, settings.roles, settings.reserved).columns.get("option", [])


def has_option(rows: Rows, columns: Iterable[str]) -> Array:
    """Which rows fill at least one of these columns of options."""
    found = np.zeros(len(rows), bool)
    for column in columns:
        found |= ~arrow.is_blank(rows.table[column])
    return found


def variant_counts(catalogue: Catalogue, product: Array) -> Array:
    """For each row, how many untitled variant rows it heads. Image rows have no options."""
    children = (product != np.arange(len(product))).nonzero()[0]
    if len(children):
        children = children[has_option(catalogue.rows, option_columns(catalogue))[children]]
    return np.bincount(product[children], minlength=len(product))


def like_variants(catalogue: Catalogue, product: Array, rows: Array, heads: Array) -> Array:
    """For each of the `rows`, the row with the same options in the product that its entry of `heads` names.

    Where there is none, the answer is NO_OPTIONS or MISSING.
    """
    if not len(rows) or (product == np.arange(len(product))).all():
        return np.full(len(rows), NO_OPTIONS)
    members = np.isin(product, heads).nonzero()[0][::-1]  # so that the first of equal variants is found
    options = _options_of(catalogue, np.append(rows, members))
    keys = zip(product[members].tolist(), options[len(rows) :], strict=True)
    found = dict(zip(keys, members.tolist(), strict=True))
    wanted = zip(heads.tolist(), options[: len(rows)], strict=True)
    return np.array([found.get((head, own), MISSING) if own else NO_OPTIONS for head, own in wanted])


def _options_of(catalogue: Catalogue, rows: Array) -> list[frozenset[Hashable]]:
    """A set for each row, because two products may list their options in another order."""
    columns = [arrow.take(catalogue.rows.table[name], rows).to_pylist() for name in option_columns(catalogue)]
    meanings = _meanings(sorted({cell for column in columns for cell in column}))
    return [
        frozenset(meanings[column[at]] for column in columns if column[at] in meanings)
        for at in range(len(rows))
    ]


def _meanings(texts: list[str]) -> dict[str, Hashable]:
    """Equal for "0.5 l" and "500ml", and for "M" and "Medium". "Default Title" and blanks are left out."""
    if not texts:
        return {}
    keys = cells.squeezed(cells.plain(arrow.to_arrow(texts)))
    sizes = {spelt: short for short, others in cells.words()["sizes"].items() for spelt in (short, *others)}
    forms = read_texts(texts).summaries["form"].tolist()
    return {
        text: sizes.get(key) or form or text.strip().casefold()
        for text, key, form, blank in zip(texts, keys.to_pylist(), forms, cells.is_blank(keys), strict=True)
        if not blank
    }
