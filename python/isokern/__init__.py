"""Exact sums, array comparison, adaptive smoothing, exact search and small networks.

Calls take the arrays of NumPy, PyTorch, CuPy and JAX, and answer in the same kind.

>>> import isokern
>>> float(isokern.sum([1e100, 1.0, -1e100]))
1.0
"""

from typing import TYPE_CHECKING

# This comes first, since it tells of a processor that the next would crash on.
from . import _processor  # noqa: F401

# isort: split
from ._compare import Largest, Mismatch, Report, assert_close, compare
from ._layout import convert, fill, gather, normalize, scatter, scatter_add
from ._load import load
from ._machine import machine, release_memory
from ._native import version as __version__
from ._network import Network, NetworkSetup, Status, Trainer
from ._search import GaussianIndex, VectorIndex
from ._smooth import Smoothed, smooth
from ._sums import component_sums, dot, norm, sum

if TYPE_CHECKING:
    from ._estimators import Classifier, Regressor

__all__ = [
    "Classifier", "GaussianIndex", "Largest", "Mismatch", "Network", "NetworkSetup", "Regressor",
    "Report", "Smoothed", "Status", "Trainer", "VectorIndex", "__version__", "assert_close",
    "compare", "component_sums", "convert", "dot", "fill", "gather", "load", "machine", "norm",
    "normalize", "release_memory", "scatter", "scatter_add", "smooth", "sum",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # They import scikit-learn, which takes a second.
        if name in ("Classifier", "Regressor"):
            from . import _estimators

            return getattr(_estimators, name)
        raise AttributeError(f"module 'isokern' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
