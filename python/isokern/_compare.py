"""Decides whether two arrays agree, and says where they do not."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from . import _native
from ._arrays import dtype_of, export, mask_of, read, to_host
from ._frameworks import FLOAT32, FLOAT64, INT64, Array

Rule = Literal["either", "both", "numpy"]


class Mismatch(NamedTuple):
    """A pair that failed."""

    position: tuple[int, ...]
    actual: complex
    expected: complex


class Largest(NamedTuple):
    """The largest difference between finite pairs, and the first position that has it."""

    value: float
    position: tuple[int, ...]


@dataclass(frozen=True)
class Report:
    """What `compare` found. It is true if the arrays agree, and prints as a few lines."""

    equal: bool
    elements: int
    mismatches: int
    first_mismatch: Mismatch | None
    largest_absolute: Largest
    largest_relative: Largest
    #: Only with `ulps`.
    largest_ulps: Largest
    text: str

    def __bool__(self) -> bool:
        return self.equal

    def __str__(self) -> str:
        return self.text.rstrip()


def is_half(array: Array) -> bool:
    return str(getattr(array, "dtype", "")).endswith("float16")


def in_one_type(actual: Array, expected: Array) -> tuple[Array, Array]:
    """One that holds all values of both exactly."""
    types = {dtype_of(actual), dtype_of(expected)}
    if len(types) == 1 or types == {FLOAT32, FLOAT64}:
        return actual, expected
    common = np.result_type(*types)
    for array in (actual, expected):
        if common.kind in "iu" or dtype_of(array) not in (INT64, np.uint64):
            continue
        values = to_host(array)
        large = values[(values > 2**53) | (values < -(2**53))]
        if any(float(value) != value for value in large.tolist()):
            names = " and ".join(sorted(map(str, types)))
            raise TypeError(f"the arrays hold {names}; no one type holds the values of both")
    return read("actual", actual, dtype=common), read("expected", expected, dtype=common)


def with_masks(actual: Array, expected: Array, masks: list[Array | None]) -> tuple[Array, Array]:
    """A value that is masked on one side alone becomes a NaN, which fails."""
    if all(mask is None for mask in masks) or actual.shape != expected.shape:
        return actual, expected
    first, second = (np.False_ if mask is None else mask for mask in masks)
    if not (first ^ second).any():
        return actual, expected
    return (
        read("actual", np.where(first & ~second, np.nan, to_host(actual))),
        read("expected", np.where(second & ~first, np.nan, to_host(expected))),
    )


def compare(
    actual: Array,
    expected: Array,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    rule: Rule | None = None,
    ulps: int | None = None,
    equal_nan: bool = False,
) -> Report:
    """Compares two arrays of one shape, pair by pair. Nothing is broadcast.

    By default integers must be equal, and floats agree to 1e-5 of their size, or to 1e-8 of the
    largest value up to 1. Masked arrays must have the same mask.

    Args:
        atol, rtol: the absolute and the relative tolerance. Given both, either will do.
        rule: or "both" must hold, or "numpy" adds them as `numpy.isclose` does.
        ulps: the most representable values that a pair may be apart.
        equal_nan: whether two NaNs pass.

    >>> report = isokern.compare([1.0, 2.0, 3.0], [1.0, 2.5, 3.0])
    >>> bool(report), report.first_mismatch
    (False, Mismatch(position=(1,), actual=2.0, expected=2.5))
    """
    pair = read("actual", actual, masked_as=0), read("expected", expected, masked_as=0)
    if ulps is not None and any(map(is_half, (actual, expected))):
        raise TypeError("an array holds float16 or bfloat16; ulps needs float32 or float64")
    pair = in_one_type(*with_masks(*pair, [mask_of(actual), mask_of(expected)]))
    options = {"atol": atol, "rtol": rtol, "rule": rule, "ulps": ulps, "equal_nan": equal_nan}
    equal, elements, mismatches, first, largest, text = _native.compare(options, *export(*pair))
    absolute, relative, in_ulps = map(Largest._make, largest)
    return Report(
        equal, elements, mismatches, first and Mismatch(*first), absolute, relative, in_ulps, text
    )


def assert_close(
    actual: Array,
    expected: Array,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    rule: Rule | None = None,
    ulps: int | None = None,
    equal_nan: bool = False,
) -> None:
    """Raises an AssertionError with the report of `compare`, unless the arrays agree.

    >>> isokern.assert_close([0.1 + 0.2], [0.3])
    """
    __tracebackhide__ = True  # pytest then points at the caller.
    report = compare(
        actual, expected, atol=atol, rtol=rtol, rule=rule, ulps=ulps, equal_nan=equal_nan
    )
    if not report:
        raise AssertionError(str(report))
