"""Which jobs read more than titles."""

from collections.abc import Sequence

from simcluster.catalogue import Catalogue
from simcluster.matching.evidence.base import Evidence
from simcluster.matching.evidence.columns import column_evidence
from simcluster.options import Method, RolePairs
from simcluster.tables.rows import Rows


def evidence_in(
    catalogue: Catalogue,
    tables: Sequence[Rows],
    method: Method,
    *,
    offers: bool,
    variants: bool = False,
    reserved: Sequence[str | None] = (),
    right_roles: RolePairs = (),
) -> tuple[list[Evidence], list[str]]:
    """What the tables' other columns say, and notes. The plain cosines read titles alone."""
    if method != "hybrid":
        return [], []
    return column_evidence(
        catalogue, tables, offers=offers, variants=variants, reserved=reserved, right_roles=right_roles
    )
