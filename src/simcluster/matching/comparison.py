"""Scoring pairs of rows: first their titles, then all other evidence. Every job goes through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence import base
from simcluster.matching.evidence.base import Evidence, Findings
from simcluster.matching.evidence.decisions import Decisions
from simcluster.matching.graph import Edges, Graph, Nodes, ends_of, first_of_each, number_rows, pair_keys
from simcluster.matching.judges.base import Judge
from simcluster.parallel import map_blocks

_BLOCK = 50_000  # pairs


@dataclass
class Comparison:
    """Rows that need no comparing share a node, so that exact repeats cost linear time."""

    judge: Judge
    evidence: Sequence[Evidence]
    decisions: Decisions
    title_of_row: Array
    nodes: Nodes
    node_of_row: Array
    # As in `nodes`, but also for a node that is alone, since its barcode can still find a partner.
    blocks: Array
    searched: Array

    @classmethod
    def of(
        cls,
        judge: Judge,
        title_of_row: Array,
        *,
        blocks: Array,
        searched: Array,
        sources: Array,
        alone: Array | None = None,
        evidence: Sequence[Evidence] = (),
        decisions: Decisions | None = None,
    ) -> "Comparison":
        """The arrays are those of `Nodes`, with a value for each row.

        The title of a row that is `alone`, or has no text, is compared with no other.
        """
        count = len(title_of_row)
        decisions = Decisions.none(count) if decisions is None else decisions
        classes = judge.classes()[title_of_row]
        alone = (classes < 0) if alone is None else alone | (classes < 0)
        products = np.max([np.full(count, -1), *(kind.products for kind in evidence)], axis=0)
        keys = [np.unique(kind.keys, return_inverse=True)[1] for kind in evidence]
        apart = np.where(alone, np.arange(count), decisions.keys)
        node_of_row, first = number_rows(
            np.where(alone, -1, classes), blocks, searched, sources, apart, *keys
        )
        titles = np.where(classes < 0, title_of_row, classes)
        columns = titles, np.where(alone, -1, blocks), np.where(alone, -1, searched), sources, products
        nodes = Nodes(*(column[first].astype(np.int32) for column in columns))
        return cls(
            judge, evidence, decisions, title_of_row, nodes, node_of_row, blocks[first], searched[first]
        )

    @cached_property
    def rows(self) -> Array:
        """The first row of each node."""
        return first_of_each(self.node_of_row)

    @cached_property
    def decided(self) -> Decisions:
        """The verdicts, between nodes."""
        return self.decisions.between(self.node_of_row)

    def graph(self, threshold: float, asked: tuple[Array, Array] | None = None) -> Graph:
        """The scored pairs of nodes. The pairs of rows that are `asked` for are among them."""
        wanted = [self.decisions.propose(self.rows), *([] if asked is None else [asked])]
        keys = [self._proposed(), *(pair_keys(*self.node_of_row[np.stack(pairs)]) for pairs in wanted)]
        proposed = np.unique(np.concatenate(keys))
        proposed = proposed[np.not_equal(*ends_of(proposed))]
        graph = self.judge.find(self.nodes, threshold, proposed)
        return graph._replace(edges=self._revised(graph.edges))

    def score(self, left: Array, right: Array) -> Edges:
        """Score pairs of nodes that the graph lacks."""
        titles = self.nodes.titles
        return self._revised(Edges(left, right, *self.judge.score(titles[left], titles[right])))

    def scores_of_rows(self, edges: Edges, left_rows: Array, right_rows: Array) -> Array:
        """The score of each pair of rows, from `edges` if they hold it."""
        left, right = self.node_of_row[left_rows], self.node_of_row[right_rows]
        scores = np.ones(len(left), np.float32)
        apart = (left != right).nonzero()[0]
        places = edges.find(pair_keys(left[apart], right[apart]))
        scores[apart[places >= 0]] = edges.scores[places[places >= 0]]
        unscored = apart[places < 0]
        scores[unscored] = self.score(left[unscored], right[unscored]).scores
        return scores

    def findings(self, edges: Edges) -> Findings:
        """What the evidence says of pairs of nodes. A person's verdict overrules the rest."""
        found = base.assess(self.evidence, self.rows[edges.left], self.rows[edges.right], edges.scores)
        decided = self.decided.verdicts_on(edges.left, edges.right)
        return found._replace(verdicts=np.where(decided == 0, found.verdicts, decided))

    def describe(self, left_rows: Array, right_rows: Array, accepted: Array) -> tuple[Array, list[str]]:
        """Each pair's place in `RELATIONS`, and its reason. The job took the `accepted` pairs for one."""
        titles = self.title_of_row
        relations, reasons = self.judge.describe(titles[left_rows], titles[right_rows], accepted)
        others = base.explain(self.evidence, left_rows, right_rows)
        decided = self.decisions.explain(left_rows, right_rows)
        return relations, [
            verdict or "; ".join(filter(None, parts))
            for verdict, *parts in zip(decided, others, reasons, strict=True)
        ]

    def _proposed(self) -> Array:
        """The keys of the pairs of nodes that the evidence proposes, inside the blocks that they search."""
        keys = [np.empty(0, np.int64)]
        for kind in self.evidence:
            left, right = (self.node_of_row[rows] for rows in kind.propose(self.rows))
            allowed = self._finds(left, right) | self._finds(right, left)
            keys.append(pair_keys(left[allowed], right[allowed]))
        return np.concatenate(keys)

    def _finds(self, searchers: Array, others: Array) -> Array:
        return (self.searched[searchers] == self.blocks[others]) & (self.blocks[others] >= 0)

    def _revised(self, edges: Edges) -> Edges:
        if not self.evidence and not len(self.decisions):
            return edges

        def revise_block(start: int, stop: int) -> tuple[Array, Array]:
            block = edges.take(slice(start, stop))
            return self.findings(block).revise(block.scores, block.conflicts)

        scores, conflicts = zip(*map_blocks(revise_block, len(edges.left), _BLOCK), strict=True)
        return Edges(edges.left, edges.right, np.concatenate(scores), np.concatenate(conflicts))
