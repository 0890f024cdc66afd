"""Evidence from a table's other columns: barcodes, part numbers, brands, options, prices and categories."""

from simcluster.matching.evidence.columns.entry import attribute_notes, column_evidence, roles_within
from simcluster.matching.evidence.columns.queries import IndexColumns

__all__ = ["IndexColumns", "attribute_notes", "column_evidence", "roles_within"]
