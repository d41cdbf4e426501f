"""Sums that are rounded only once, and so do not depend on order, layout or machine."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import check_shape, dtype_of, export, mask_of, read
from ._frameworks import FLOAT64, Array, framework_of


def sum(values: Array) -> Any:
    """The exact sum of floats, rounded once to their type. Masked ones are left out.

    >>> float(isokern.sum(np.full(10, 0.1)))
    1.0
    """
    framework, terms = framework_of(values), read("values", values, kinds="f", masked_as=0)
    total = framework.empty((), dtype_of(terms))
    _native.sum(*export(terms, total))
    return framework.give(total)


def dot(a: Array, b: Array) -> Any:
    """The exact sum of `a * b`, for two arrays of one shape. No product is rounded.

    >>> float(isokern.dot([1e200, 1.0, 1e200], [1e200, 2.0, -1e200]))
    2.0
    """
    first, second = read("a", a, kinds="f", masked_as=0), read("b", b, kinds="f", masked_as=0)
    check_shape("b", second, tuple(first.shape))
    if dtype_of(first) != dtype_of(second):
        first, second = read("a", first, dtype=FLOAT64), read("b", second, dtype=FLOAT64)
    # The partner of a masked value may be NaN.
    if (mask := mask_of(a)) is not None:
        second = read("b", np.where(mask, 0, framework_of(second).to_host(second)))
    if (mask := mask_of(b)) is not None:
        first = read("a", np.where(mask, 0, framework_of(first).to_host(first)))
    framework = framework_of(a)
    total = framework.empty((), dtype_of(first))
    _native.dot(*export(first, second, total))
    return framework.give(total)


def norm(values: Array) -> Any:
    """The square root of the exact sum of squares, which cannot overflow on the way.

    >>> float(isokern.norm([3.0, 4.0]))
    5.0
    """
    framework, terms = framework_of(values), read("values", values, kinds="f", masked_as=0)
    length = framework.empty((), dtype_of(terms))
    _native.norm(*export(terms, length))
    return framework.give(length)


def component_sums(points: Array) -> Array:
    """The exact sum of each column of n × 2, n × 3 or n × 4 points.

    >>> isokern.component_sums([[1.0, 2.0], [3.0, 4.0]])
    array([4., 6.])
    """
    framework, terms = framework_of(points), read("points", points, (2,), "f", masked_as=0)
    totals = framework.empty(terms.shape[1:], dtype_of(terms))
    _native.component_sums(*export(terms, totals))
    return framework.give(totals)
