"""Moves, deposits and rescales points. Indices count from 0 along the first axis."""

from typing import Literal

from . import _native
from ._arrays import (
    MOST_DIMENSIONS,
    check_shape,
    dtype_of,
    export,
    in_place,
    read,
    read_integers,
    to_host,
)
from ._compare import compare
from ._frameworks import FLOAT32, FLOAT64, Array, framework_of

WITH_ROWS = tuple(range(1, MOST_DIMENSIONS + 1))
# The kinds of number that each kind can be given.
FITS_IN = {"b": "b", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}


def values_for(target: Array, name: str, values: Array) -> Array:
    """In the target's type. Only floats may be rounded."""
    dtype = dtype_of(target)
    given = read(name, values, kinds=FITS_IN[dtype.kind])
    converted = read(name, given, dtype=dtype)
    if dtype.kind in "iu" and dtype_of(given) != dtype and not compare(converted, given):
        raise ValueError(f"{name} holds a number that {dtype} cannot")
    return converted


def rows_for(target: Array, indices: Array, source: Array) -> list[Array]:
    """The indices, and a row for each in the target's type."""
    places = read_integers("indices", indices, may_be_narrow=True)
    rows = values_for(target, "source", source)
    check_shape("source", rows, (len(places), *target.shape[1:]))
    return [places, rows]


def scatter_add(target: Array, indices: Array, source: Array) -> None:
    """Does `target[indices[i]] += source[i]` for all i, with the same bits in any order.

    The target has one or two axes of floats. Masked terms are left out.

    >>> mesh = np.zeros(3)
    >>> isokern.scatter_add(mesh, [2, 0, 2], [1.0, 5.0, 2.0])
    >>> mesh
    array([5., 0., 3.])
    """
    with in_place("target", target, (1, 2), "f") as cells:
        terms = read("source", source, kinds="biuf", masked_as=0)
        # Terms that float32 would round are added in float64.
        is_wider = dtype_of(terms) not in (FLOAT32, dtype_of(cells))
        sums = read("target", cells, dtype=FLOAT64) if is_wider else cells
        _native.scatter_add(*export(sums, *rows_for(sums, indices, terms)))
        if sums is not cells:
            cells[...] = sums


def scatter(target: Array, indices: Array, source: Array) -> None:
    """Does `target[indices] = source`. Where an index repeats, the last row wins.

    >>> ranks = np.zeros(3, int)
    >>> isokern.scatter(ranks, [2, 0, 2], [7, 8, 9])
    >>> ranks
    array([8, 0, 9])
    """
    with in_place("target", target, WITH_ROWS, "biufc") as field:
        _native.scatter(*export(field, *rows_for(field, indices, source)))


def fill(target: Array, indices: Array, value: complex) -> None:
    """Does `target[indices] = value`.

    >>> alive = np.ones(3, bool)
    >>> isokern.fill(alive, [1], False)
    >>> alive
    array([ True, False,  True])
    """
    with in_place("target", target, WITH_ROWS, "biufc") as field:
        element = to_host(values_for(field, "value", value))
        check_shape("value", element, ())
        places = read_integers("indices", indices, may_be_narrow=True)
        _native.fill(element.tobytes(), *export(field, places))


def gather(source: Array, indices: Array) -> Array:
    """Returns `source[indices]`.

    >>> isokern.gather([[1, 2], [3, 4]], [1, 1, 0]).tolist()
    [[3, 4], [3, 4], [1, 2]]
    """
    framework, field = framework_of(source), read("source", source, WITH_ROWS)
    places = read_integers("indices", indices, may_be_narrow=True)
    rows = framework.empty((len(places), *field.shape[1:]), dtype_of(field))
    _native.gather(*export(field, places, rows))
    return framework.give(rows)


def normalize(points: Array, by: Literal["length", "squared_length"] = "length") -> Array:
    """Divides each of n × 2, n × 3 or n × 4 points by its length. Zero stays zero.

    >>> isokern.normalize([[3.0, 4.0]]).round(6)
    array([[0.6, 0.8]])
    """
    if by not in ("length", "squared_length"):
        raise ValueError(f"by is {by!r}; expected 'length' or 'squared_length'")
    framework, given = framework_of(points), read("points", points, (2,), "f")
    result = framework.empty(given.shape, dtype_of(given))
    _native.normalize(by == "squared_length", *export(given, result))
    return framework.give(result)


def convert(source: Array, target: Array) -> None:
    """Copies points or values to a target of their shape, in any layout and either float type.

    >>> columns = np.empty((2, 3), np.float32, order="F")
    >>> isokern.convert(np.ones((2, 3)), columns)
    >>> columns.tolist()
    [[1.0, 1.0, 1.0], [1.0, 1.0, 1.0]]
    """
    with in_place("target", target, (1, 2), "f") as points:
        given = read("source", source, kinds="f")
        check_shape("source", given, tuple(points.shape))
        _native.convert(*export(given, points))
