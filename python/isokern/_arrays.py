"""Checks the caller's arrays, and gets them ready for the bindings."""

import contextlib
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._frameworks import (
    FLOAT32,
    FLOAT64,
    INT64,
    Array,
    DType,
    TorchOnGpu,
    framework_of,
)

MOST_DIMENSIONS = 8
KIND_NAMES = {
    "b": "booleans",
    "iu": "integers",
    "biu": "integers",
    "f": "floats",
    "biuf": "real numbers",
}


def mask_of(value: Any) -> Array | None:
    """True where a masked array has no value; None if it has all, or is another array."""
    # NumPy loads that module only for those who use it.
    masked = sys.modules.get("numpy.ma")
    return masked.getmaskarray(value) if masked and masked.is_masked(value) else None


def dtype_of(array: Array) -> DType:
    return framework_of(array).dtype(array)


def to_host(array: Array) -> Array:
    return framework_of(array).to_host(array)


def read(
    name: str,
    value: Any,
    ranks: tuple[int, ...] = (),
    kinds: str = "biufc",
    dtype: DType | None = None,
    masked_as: float | None = None,
) -> Array:
    """The value as an array that the bindings can take, copied only if it must be.

    `kinds` has NumPy's letters for the types that will do. Without `masked_as`, masked values are
    refused.
    """
    framework = framework_of(value)
    if framework.is_on_gpu and not _native.is_gpu:
        raise ValueError(f"{name} is on a GPU; expected host memory, since this build has no CUDA")
    array = framework.take(value)
    if array.ndim not in ranks and (ranks or array.ndim > MOST_DIMENSIONS):
        expected = " or ".join(map(str, ranks)) or f"at most {MOST_DIMENSIONS}"
        raise ValueError(f"{name} has the shape {tuple(array.shape)}; expected {expected} axes")
    if array is not value:
        framework = framework_of(array)
    found = framework.dtype(array)
    # That is JAX's bfloat16.
    kind = "f" if found.kind == "V" and found.name == "bfloat16" else found.kind
    if kind not in kinds and 0 not in array.shape:
        raise TypeError(f"{name} holds {found}; expected {KIND_NAMES.get(kinds, 'numbers')}")
    if dtype is None:
        dtype = FLOAT32 if kind == "f" and found.itemsize < 4 else found
        if dtype.char in "gG":
            raise TypeError(f"{name} holds {found}; expected at most double precision")
        if not dtype.isnative:
            dtype = dtype.newbyteorder()
    if found != dtype or not framework.is_usable(array):
        array = framework.copy(array, dtype)
    if (mask := mask_of(value)) is None:
        return array
    if masked_as is None:
        raise ValueError(f"{name} has masked values; expected none")
    return np.ascontiguousarray(np.where(mask, dtype.type(masked_as), array)).reshape(mask.shape)


def read_integers(name: str, value: Any, may_be_narrow: bool = False) -> Array:
    """A list of them in 64 bits, or if they may and have, in 32."""
    array = read(name, value, (0, 1), "iu")
    if array.ndim == 0:
        array = array[None]
    found = dtype_of(array)
    if found == INT64 or (may_be_narrow and found == np.int32):
        return array
    if found == np.uint64 and to_host(array).max(initial=0) >= 2**63:
        raise ValueError(f"{name} holds a number of 2**63 or more; expected less")
    return read(name, array, dtype=INT64)


def real_type(dtype: DTypeLike) -> DType:
    chosen = np.dtype(dtype)
    if chosen not in (FLOAT32, FLOAT64):
        raise TypeError(f"dtype is {chosen}; expected float32 or float64")
    return chosen


def check_shape(name: str, array: Array, shape: tuple[int, ...]) -> None:
    if tuple(array.shape) != shape:
        raise ValueError(f"{name} has the shape {tuple(array.shape)}; expected {shape}")


@contextlib.contextmanager
def in_place(name: str, value: Any, ranks: tuple[int, ...], kinds: str) -> Iterator[Array]:
    """An array whose changes reach `value`."""
    framework = framework_of(value)
    if not framework.is_writable(value):
        raise ValueError(f"{name} is read-only or no array; expected one that can be changed")
    array = read(name, value, ranks, kinds)
    original = framework.take(value)
    if dtype_of(array).itemsize != dtype_of(original).itemsize:
        raise TypeError(f"{name} holds {dtype_of(original)}; expected float32 or float64")
    yield array
    if dtype_of(array) != dtype_of(original) or not framework_of(original).is_usable(original):
        original[...] = array


def export(*arrays: Array) -> list[Any]:
    """As the bindings take them. Those will wait for the work that is queued on them."""
    exported = []
    unordered = None
    for array in arrays:
        framework = framework_of(array)
        exported.append(framework.export(array))
        if isinstance(framework, TorchOnGpu):
            unordered = framework
    if unordered:
        unordered.order_stream()
    return exported


def export_named(arrays: Mapping[str, Array], *more: Array) -> list[Any]:
    """The same for a mapping, which comes first in the result, and further arrays."""
    exported = export(*arrays.values(), *more)
    return [dict(zip(arrays, exported)), *exported[len(arrays) :]]
