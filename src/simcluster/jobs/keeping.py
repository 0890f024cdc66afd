"""Which rows a cleaned catalogue keeps, once each group has its representative."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.jobs.like_variants import MISSING, like_variants, variant_counts
from simcluster.tables.families import Families, families_of


@dataclass(eq=False)
class Keeper:
    """A product that spans rows is kept or dropped whole, and no variant is dropped without its like."""

    catalogue: Catalogue
    by_source: bool  # the rows are the offers of named shops, and each is kept or dropped alone
    options_count: bool  # a variant with other options is another thing to sell

    @cached_property
    def families(self) -> Families:
        return families_of(self.catalogue.rows)

    @cached_property
    def variant_counts(self) -> Array:
        return variant_counts(self.catalogue, self.families.product)

    def kept(self, representative: Array) -> Array:
        """A mask of the rows that stay, given the row that stands for each row's group."""
        kept, parent = representative == np.arange(len(representative)), self.families.parent
        if not self.by_source:
            kept |= np.isin(parent, parent[kept & (parent >= 0)])
            if self.options_count:
                kept[self._with_variants_of_their_own(representative)] = True
        return self.families.whole(kept)

    def _with_variants_of_their_own(self, representative: Array) -> Array:
        """The products with untitled variants, of which their representative lacks one."""
        product, is_replaced = self.families.product, representative != np.arange(len(representative))
        rows = (is_replaced & (self.variant_counts > 0))[product].nonzero()[0]
        like = like_variants(self.catalogue, product, rows, representative[product[rows]])
        return product[rows[like == MISSING]]
