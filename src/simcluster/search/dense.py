"""The nearest title vectors, through a FAISS inverted-file index.

A small index has one list, so its search is exact. Unlike a flat index, it scores a query in the same way
alone and in a batch. Distances are Euclidean, which ranks unit vectors as the cosine does and is exact at 0.
"""

import math
from pathlib import Path
from typing import NamedTuple, cast

import faiss
import numpy as np

from simcluster import progress
from simcluster.arrays import Array, load_arrays, offsets_of, save_arrays
from simcluster.parallel import map_blocks
from simcluster.search.exact import nearest_vectors, use_one_faiss_thread
from simcluster.vectors.geometry import squared_lengths

MAX_EXACT = 10_000
# Probes are set at build time so that this share of a sample's ten nearest neighbours is found. It lies above
# the promised 0.95 because a short query is further from its neighbours than a title is.
_TARGET_RECALL, _NEIGHBOURS, _CALIBRATION_QUERIES = 0.99, 10, 400
_TRAINING_ROWS, _ITERATIONS = 32, 6
_MIN_PROBES = 20
_QUERY_BLOCK = 256


class Copies(NamedTuple):
    """Distinct vector `v` stands for `positions[offsets[v] : offsets[v + 1]]`, in order."""

    positions: Array  # int32
    offsets: Array  # int64

    @classmethod
    def of(cls, vectors: Array) -> "Copies":
        """Group the equal vectors, in the order of their first positions. Zero vectors are left out."""
        factors = np.random.default_rng(0).integers(2**64, size=vectors.shape[1], dtype=np.uint64)
        bits = vectors.view(np.uint32)
        hashes = np.concatenate(
            map_blocks(lambda start, stop: bits[start:stop] @ factors, len(bits), 1 << 14)
        )
        live = np.flatnonzero(squared_lengths(vectors) > 0)
        _, first, group = np.unique(hashes[live], return_index=True, return_inverse=True)
        sizes = np.bincount(first[group])
        return cls(live[first[group].argsort(kind="stable")].astype(np.int32), offsets_of(sizes[sizes > 0]))

    def keep(self, allowed: Array) -> "Copies":
        kept = allowed[self.positions]
        return Copies(self.positions[kept], offsets_of(kept)[self.offsets])

    def expand(self, found: Array, scores: Array, k: int) -> tuple[Array, Array]:
        """From distinct vectors, or -1, to the best k positions of each query."""
        starts = self.offsets[found]
        sizes = np.minimum(self.offsets[found + 1] - starts, k) * (found >= 0)
        per_query, sizes = sizes.sum(axis=1), sizes.ravel()
        steps = np.arange(per_query.sum())
        positions = self.positions[(starts.ravel() - sizes.cumsum() + sizes).repeat(sizes) + steps]
        scores, queries = scores.ravel().repeat(sizes), np.arange(len(found)).repeat(per_query)
        ranks = steps - (per_query.cumsum() - per_query)[queries]
        best = np.lexsort((positions, -scores, queries))[ranks < k]
        filled = np.arange(k) < per_query[:, None]
        hits, hit_scores = np.full(filled.shape, -1), np.zeros(filled.shape, np.float32)
        hits[filled], hit_scores[filled] = positions[best], scores[best]
        return hits, hit_scores


class DenseIndex:
    def __init__(self, index: faiss.IndexIVFFlat, copies: Copies) -> None:
        self._index = index
        self._copies = copies

    @classmethod
    def build(cls, vectors: Array, seed: int) -> "DenseIndex":
        """Index float32 rows of length 1 or 0."""
        use_one_faiss_thread()
        vectors = np.ascontiguousarray(vectors, np.float32)
        copies = Copies.of(vectors)
        distinct = vectors[copies.positions[copies.offsets[:-1]]]
        if len(distinct) <= MAX_EXACT:
            return cls(_fill(distinct, np.zeros((1, vectors.shape[1]), np.float32))[0], copies)
        with progress.stage("Indexing vectors"):
            random = np.random.default_rng(seed % 2**32)
            index, list_of = _fill(distinct, _train_centres(distinct, random))
            index.nprobe = max(_probes_needed(index, distinct, list_of, random), _MIN_PROBES)
        return cls(index, copies)

    @property
    def kind(self) -> str:
        if self._index.nlist == 1:
            return "exact"
        return f"approximate: {self._index.nprobe:,} of {self._index.nlist:,} FAISS lists"

    def search(
        self,
        queries: Array,
        k: int,
        allowed: Array | None = None,
        *,
        effort: float = 1.0,
        depth: int | None = None,
    ) -> tuple[Array, Array]:
        """The positions and cosines of each query's k best, ties by position, padded with -1 and 0.

        A zero vector finds nothing. `allowed` has a flag for each position. An `effort` below 1 trades
        recall for speed. Lists are read as for `depth` hits, by default k.
        """
        copies, candidates, selector = self._copies, self._index.ntotal, None
        if allowed is not None:
            copies = copies.keep(allowed)
            is_candidate = copies.offsets[:-1] < copies.offsets[1:]
            candidates = int(is_candidate.sum())
            bits = np.packbits(is_candidate, bitorder="little")
            selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
        wanted = int(min(k, candidates))
        if not wanted or not len(queries):
            return np.full((len(queries), k), -1), np.zeros((len(queries), k), np.float32)

        # More hits, or fewer candidates, lie further out.
        reach = (
            effort * math.sqrt(max((depth or wanted) / _NEIGHBOURS, 1)) * (self._index.ntotal / candidates)
        )
        probes = min(math.ceil(self._index.nprobe * reach), self._index.nlist)

        def search_block(start: int, stop: int) -> tuple[Array, Array]:
            block = queries[start:stop]
            distances, found = self._probe(block, wanted, probes, selector)
            asks = squared_lengths(block) > 0
            if (short := asks & (found[:, -1] < 0)).any():
                distances[short], found[short] = self._probe(
                    block[short], wanted, self._index.nlist, selector
                )
            found[~asks] = -1
            return copies.expand(found, np.maximum(1 - distances / 2, -1), k)

        positions, scores = zip(*map_blocks(search_block, len(queries), _QUERY_BLOCK), strict=True)
        return np.concatenate(positions), np.concatenate(scores)

    def _probe(
        self, queries: Array, k: int, lists: int, selector: faiss.IDSelector | None
    ) -> tuple[Array, Array]:
        use_one_faiss_thread()
        settings = faiss.SearchParametersIVF()
        settings.nprobe, settings.sel = lists, selector
        return self._index.search(queries, k, params=settings)

    def save(self, folder: Path) -> None:
        # Written by Python, so that a full disk raises OSError.
        with (folder / "dense.faiss").open("wb") as file:
            faiss.write_index(self._index, faiss.PyCallbackIOWriter(file.write))  # type: ignore[attr-defined]
        save_arrays(self._copies, folder / "dense")

    @classmethod
    def open(cls, folder: Path) -> "DenseIndex":
        """Map what `save` wrote."""
        # Mapped by Python, because FAISS opens no path with letters outside ASCII on Windows.
        file = np.memmap(folder / "dense.faiss", np.uint8, "c")
        index = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(file), len(file)))  # type: ignore[attr-defined]
        index.referenced_objects = [file]  # type: ignore[attr-defined]
        return cls(cast(faiss.IndexIVFFlat, index), load_arrays(Copies, folder / "dense"))


def _train_centres(vectors: Array, random: np.random.Generator) -> Array:
    """A rough k-means is enough: the number of probes makes up for it."""
    lists = 2 * math.isqrt(len(vectors))
    sample = vectors[random.permutation(len(vectors))[: _TRAINING_ROWS * lists]]
    model = faiss.Kmeans(
        vectors.shape[1], lists, niter=_ITERATIONS, spherical=True, min_points_per_centroid=1
    )
    model.train(sample)
    return np.asarray(model.centroids)


def _fill(vectors: Array, centres: Array) -> tuple[faiss.IndexIVFFlat, Array]:
    """An index with a list for each centre, and each vector's list."""
    quantiser = faiss.IndexFlatL2(centres.shape[1])
    quantiser.add(centres)
    index = faiss.IndexIVFFlat(quantiser, centres.shape[1], len(centres))
    list_of = nearest_vectors(vectors, centres, 1)[0].ravel()
    index.add_core(len(vectors), faiss.swig_ptr(vectors), None, faiss.swig_ptr(list_of))
    return index, list_of


def _probes_needed(
    index: faiss.IndexIVFFlat, vectors: Array, list_of: Array, random: np.random.Generator
) -> int:
    """How many of its nearest lists a query must read to meet the target recall."""
    queries = vectors[random.choice(len(vectors), _CALIBRATION_QUERIES, replace=False)]
    neighbours = nearest_vectors(queries, vectors, _NEIGHBOURS + 1)[0][:, 1:]
    rank_of_list = index.quantizer.assign(queries, index.nlist).argsort(axis=1)
    return 1 + int(np.quantile(np.take_along_axis(rank_of_list, list_of[neighbours], axis=1), _TARGET_RECALL))
