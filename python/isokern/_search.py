"""Exact search among vectors or Gaussians."""

import math
import operator
import os
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arrays import dtype_of, export, export_named, read, read_integers, real_type
from ._frameworks import BOOL, INT64, Array, NumPy, framework_of
from ._pickling import FileName, from_bytes, to_bytes
from ._progress import Progress, listener_for

Metric = Literal["l2", "inner_product", "cosine"]
Score = Literal["overlap", "codec", "posterior", "wasserstein", "kl", "reverse_kl"]


class Query:
    """Rows to search for, and how. The results for a lone row have one axis."""

    def __init__(self, given: Array, rows: dict[str, Array], options: dict[str, Any]) -> None:
        self.framework: NumPy = framework_of(given)
        self.is_lone = np.ndim(given) == 1
        self.rows = rows
        self.options = options

    def give(self, results: Array) -> Array:
        given = self.framework.give(results)
        return given[0] if self.is_lone else given


class Index:
    """What both kinds of index share. One holds a copy of its items, on the backend's device."""

    def __init__(self, dimension: int, dtype: DTypeLike, **kind: str) -> None:
        self._dimension = operator.index(dimension)
        self._dtype = real_type(dtype)
        self._kind = kind
        self._index = _native.new_index({"dimension": dimension, **kind}, self._dtype.itemsize == 8)

    @property
    def dimension(self) -> int:
        return self._dimension

    @property
    def dtype(self) -> np.dtype[Any]:
        """What items and queries are converted to."""
        return self._dtype

    def __len__(self) -> int:
        return self._index.size()

    def __repr__(self) -> str:
        ((key, value),) = self._kind.items()
        arguments = f"{self.dimension}, {key}={value!r}, dtype={self.dtype.name!r}"
        return f"{type(self).__name__}({arguments}), {len(self)} items"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (load_index, to_bytes(self.save))

    def reserve(self, capacity: int) -> None:
        """Makes room for so many items in all. Without it, growing copies the index."""
        self._index.reserve(operator.index(capacity))

    def remove(self, ids: Array) -> int:
        """Removes the items that have these ids, and returns how many there were."""
        return self._index.remove(*export(read_integers("ids", ids)))

    def save(self, file: FileName, *, progress: Progress = None) -> None:
        """Replaces `file` in one step. `isokern.load` and the isokern command open it."""
        self._index.save(os.fspath(file), listener_for(progress))

    def _matrix(self, name: str, rows: Array) -> Array:
        array = read(name, rows, (1, 2), "biuf", self.dtype)
        if array.shape[-1] != self.dimension:
            shape = tuple(array.shape)
            raise ValueError(f"{name} has the shape {shape}; expected rows of {self.dimension}")
        return array[None] if array.ndim == 1 else array

    def _add(self, rows: dict[str, Array], ids: Array) -> None:
        if ids is not None:
            rows["ids"] = read_integers("ids", ids)
        self._index.add(*export_named(rows))

    def _query(
        self, given: Array, rows: dict[str, Array], allowed: Array, progress: Progress, **more: str
    ) -> Query:
        if allowed is not None:
            listed = read("allowed", allowed)
            if dtype_of(listed) == BOOL:
                rows["allowed"] = read("allowed", listed, (1,))
            else:
                rows["allowed_ids"] = read_integers("allowed", listed)
        return Query(given, rows, {"progress": listener_for(progress), **more})

    def _search(self, query: Query, k: int) -> tuple[Array, Array]:
        if operator.index(k) < 1:
            raise ValueError(f"k is {k}; expected 1 or more")
        shape = (len(query.rows["centres"]), int(k))
        scores, ids = query.framework.empty(shape, self.dtype), query.framework.empty(shape, INT64)
        self._index.search(query.options, *export_named(query.rows, scores, ids))
        return query.give(scores), query.give(ids)

    def _search_beyond(self, query: Query, threshold: float) -> tuple[Array, Array, Array]:
        found = self._index.search_beyond(
            query.options, float(threshold), *export_named(query.rows)
        )
        offsets, scores, ids = map(query.framework.from_host, found)
        return offsets, scores, ids

    def _score(self, query: Query) -> Array:
        scores = query.framework.empty((len(query.rows["centres"]), len(self)), self.dtype)
        self._index.score(query.options, *export_named(query.rows, scores))
        return query.give(scores)


class VectorIndex(Index):
    """Finds the nearest vectors exactly, as FAISS's flat indexes do.

    `metric` is "l2" for rising squared distances, or "inner_product" or "cosine" for falling scores.

    >>> index = isokern.VectorIndex(2, metric="l2")
    >>> index.add([[0, 0], [1, 0], [5, 5]], ids=[10, 20, 30])
    >>> index.search([[1, 1]], k=2)
    (array([[1., 2.]], dtype=float32), array([[20, 10]]))
    """

    def __init__(self, dimension: int, metric: Metric = "l2", dtype: DTypeLike = "float32") -> None:
        super().__init__(dimension, dtype, metric=str(metric))

    @property
    def metric(self) -> str:
        return self._kind["metric"]

    def add(self, vectors: Array, ids: Array = None) -> None:
        """Adds rows, with ids that are new and not -1, or else ids that count on from 0."""
        self._add({"centres": self._matrix("vectors", vectors)}, ids)

    def search(
        self, queries: Array, k: int, *, allowed: Array = None, progress: Progress = None
    ) -> tuple[Array, Array]:
        """The scores and ids of each query's best `k`. Where there are too few, the id is -1.

        `allowed` lists the ids that may be found, or has a boolean for each id from 0.
        """
        return self._search(self._ask(queries, allowed, progress), k)

    def search_beyond(
        self, queries: Array, threshold: float, *, allowed: Array = None, progress: Progress = None
    ) -> tuple[Array, Array, Array]:
        """All that score above the threshold, or under "l2" below it, as offsets, scores and ids.

        Those of query q run from `offsets[q]` up to `offsets[q + 1]`, best first.
        """
        return self._search_beyond(self._ask(queries, allowed, progress), threshold)

    def score(self, queries: Array, *, progress: Progress = None) -> Array:
        """Every item's score for each query, in the order of adding."""
        return self._score(self._ask(queries, None, progress))

    def _ask(self, queries: Array, allowed: Array, progress: Progress) -> Query:
        return self._query(
            queries, {"centres": self._matrix("queries", queries)}, allowed, progress
        )


class GaussianIndex(Index):
    """Finds the Gaussians that best match a query Gaussian, exactly. Larger scores are better.

    Variances are one number for all rows, one for each, or one for each mean. For items, the last
    needs `variances="diagonal"`. The calls are otherwise those of a `VectorIndex`.

    >>> index = isokern.GaussianIndex(2)
    >>> index.add([[0, 0], [3, 0]], [0.1, 4.0])
    >>> index.search([[1.4, 0]], 0.1, k=1)[1]
    array([[1]])
    """

    def __init__(
        self,
        dimension: int,
        variances: Literal["isotropic", "diagonal"] = "isotropic",
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dimension, dtype, variances=str(variances))

    def add(
        self, means: Array, variances: Array, log_weights: Array = None, ids: Array = None
    ) -> None:
        """Adds rows. An item's log weight is added to each of its scores."""
        rows = self._gaussians(means, variances)
        if log_weights is not None:
            rows["log_weights"] = read("log_weights", log_weights, (1,), "biuf", self.dtype)
        self._add(rows, ids)

    def search(
        self,
        means: Array,
        variances: Array,
        k: int,
        *,
        score: Score = "overlap",
        allowed: Array = None,
        progress: Progress = None,
    ) -> tuple[Array, Array]:
        """The scores and ids of each query's best `k`."""
        return self._search(self._ask(means, variances, score, allowed, progress), k)

    def search_beyond(
        self,
        means: Array,
        variances: Array,
        threshold: float,
        *,
        score: Score = "overlap",
        allowed: Array = None,
        progress: Progress = None,
    ) -> tuple[Array, Array, Array]:
        """All that score above the threshold, as offsets, scores and ids."""
        return self._search_beyond(self._ask(means, variances, score, allowed, progress), threshold)

    def score(
        self, means: Array, variances: Array, *, score: Score = "overlap", progress: Progress = None
    ) -> Array:
        """Every item's score for each query, in the order of adding."""
        return self._score(self._ask(means, variances, score, None, progress))

    def _ask(
        self, means: Array, variances: Array, score: Score, allowed: Array, progress: Progress
    ) -> Query:
        rows = self._gaussians(means, variances)
        return self._query(means, rows, allowed, progress, score=score)

    def _gaussians(self, means: Array, variances: Array) -> dict[str, Array]:
        centres = self._matrix("means", means)
        spreads = read("variances", variances, (0, 1, 2), "biuf", self.dtype)
        if spreads.ndim == 0:
            spreads = np.full(len(centres), float(spreads), self.dtype)
        elif np.ndim(means) == 1 and math.prod(spreads.shape) > 1:
            spreads = self._matrix("variances", spreads)
        return {"centres": centres, "variances": spreads}


def load_index(file: FileName, progress: Progress = None) -> Index:
    arguments = _native.describe_index(file)
    index = (VectorIndex if "metric" in arguments else GaussianIndex)(**arguments)
    index._index.add_saved(file, listener_for(progress))
    return index
