"""Scoring pairs of rows: first their titles, then all other evidence. Every job goes through here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simcluster.arrays import Array, distinct
from simcluster.matching.evidence import base
from simcluster.matching.evidence.base import Evidence, Findings
from simcluster.matching.evidence.decisions import Decisions
from simcluster.matching.evidence.spreading import spread
from simcluster.matching.graph import Edges, Graph, Nodes, ends_of, first_of_each, number_rows, pair_keys
from simcluster.matching.judges.base import Judge
from simcluster.matching.model import labels
from simcluster.parallel import map_blocks

_BLOCK = 15_000  # pairs


@dataclass
class Comparison:
    """Rows that need no comparing share a node, so that exact repeats cost linear time.

    The judge sees `title_nodes`, in which rows differ by their titles alone. Other evidence may split each
    of them into several `nodes`. So a column never changes what is found for the titles.
    """

    judge: Judge
    evidence: Sequence[Evidence]
    decisions: Decisions
    title_of_row: Array
    title_nodes: Nodes
    title_node_of: Array  # for each node, in rising order
    nodes: Nodes
    node_of_row: Array
    proposed: Array = field(init=False)  # keys of the pairs of nodes that verdicts or evidence bring up
    has_learnt: bool = False
    flagged: Array = field(default_factory=lambda: np.empty(0, np.int64))  # keys of edges that want a look
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        keys = [pair_keys(*self.node_of_row[np.stack(self.decisions.propose(self.rows))])]
        for kind in self.evidence:
            left, right = (self.node_of_row[rows] for rows in kind.propose(self.rows))
            allowed = self.nodes.finds(left, right) | self.nodes.finds(right, left)
            keys.append(pair_keys(left[allowed], right[allowed]))
        self.proposed = _distinct_pairs(np.concatenate(keys))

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

        The title of a row that is `alone`, or has no text, is compared with no other. Its barcode still is.
        """
        count = len(title_of_row)
        decisions = Decisions.none(count) if decisions is None else decisions
        classes = judge.classes()[title_of_row]
        alone = (classes < 0) if alone is None else alone | (classes < 0)
        titles = np.where(classes < 0, title_of_row, classes)
        products = base.known_products(evidence, count)

        def nodes_of(of_row: Array, first: Array, *places: Array) -> Nodes:
            columns = (column[first] for column in (titles, *places, sources, products))
            return Nodes(*(column.astype(np.int32) for column in (*columns, np.bincount(of_row))))

        by_title, first = number_rows(
            np.where(alone, -1, classes), blocks, searched, sources, np.where(alone, np.arange(count), -1)
        )
        title_nodes = nodes_of(by_title, first, np.where(alone, -1, blocks), np.where(alone, -1, searched))
        node_of_row = by_title
        if evidence or len(decisions):
            keys = (np.unique(kind.keys, return_inverse=True)[1] for kind in evidence)
            node_of_row, first = number_rows(by_title, *keys, decisions.keys)
        nodes = nodes_of(node_of_row, first, blocks, searched)
        return cls(judge, evidence, decisions, title_of_row, title_nodes, by_title[first], nodes, node_of_row)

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
        proposed = self.proposed
        if asked is not None:
            proposed = _distinct_pairs(np.append(proposed, pair_keys(*self.node_of_row[np.stack(asked)])))
        by_title = _distinct_pairs(pair_keys(*self.title_node_of[np.stack(ends_of(proposed))]))
        graph = self.judge.find(self.title_nodes, threshold, by_title)
        edges = spread(graph.edges, self.title_nodes, self.title_node_of, proposed)
        findings = self.findings(edges)
        if self.judge.learns and (len(self.decisions) or self.nodes.products.max(initial=-1) >= 0):
            findings, edges = self._learn(graph, edges, findings)
        self.flagged = edges.take(findings.doubts).keys
        return Graph(
            _revised(edges, findings), graph.floors[self.title_node_of], graph.reach, graph.steadiness
        )

    def score(self, left: Array, right: Array) -> Edges:
        """Score pairs of nodes that the graph lacks."""
        titles = self.nodes.titles
        edges = Edges(left, right, *self.judge.score(titles[left], titles[right]))
        return _revised(edges, self.findings(edges))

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

        def assess_block(start: int, stop: int) -> Findings:
            left, right, scores, _ = edges.take(slice(start, stop))
            return base.assess(self.evidence, self.rows[left], self.rows[right], scores)

        found = Findings.none(len(edges.left))
        if self.evidence:
            found = Findings(
                *map(np.concatenate, zip(*map_blocks(assess_block, len(edges.left), _BLOCK), strict=True))
            )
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

    def _learn(self, by_title: Graph, edges: Edges, findings: Findings) -> tuple[Findings, Edges]:
        """Add what the labels teach to the findings, and lift the conflicts that it overrules."""
        verdicts = self.decided.verdicts_on(edges.left, edges.right)
        if not labels.are_enough(labels.labels_of(self.nodes, edges, verdicts)):
            return findings, edges
        from simcluster.matching.model.learning import learn

        context = np.empty((len(verdicts), 0), np.float32)
        if by_title.context is not None:
            ends = self.title_node_of[edges.left], self.title_node_of[edges.right]
            context = by_title.context[by_title.edges.find(pair_keys(*ends))]
        learnt = learn(self.judge, self.nodes, edges, findings, context, verdicts)
        self.notes, self.has_learnt = learnt.notes, bool(learnt.log_odds.any())
        return (
            findings._replace(log_odds=findings.log_odds + learnt.log_odds),
            edges._replace(conflicts=edges.conflicts & ~learnt.overruled),
        )


def _distinct_pairs(keys: Array) -> Array:
    """Each pair once, and no node with itself."""
    return distinct(keys[np.not_equal(*ends_of(keys))])


def _revised(edges: Edges, findings: Findings) -> Edges:
    return Edges(edges.left, edges.right, *findings.revise(edges.scores, edges.conflicts))
