import math
from fractions import Fraction

import isokern
import numpy as np
import pytest

LAYOUTS = {
    "dense": lambda a: a,
    "fortran": np.asfortranarray,
    "stepped": lambda a: a[::2, :, 1::3],
    "reversed": lambda a: a[::-1, :, ::-2],
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "unaligned": lambda a: np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1),
    "empty": lambda a: a[:0],
    "scalar": lambda a: a[0, 0, 0],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sums_equal_fsum(rng, layout):
    shape = (301, 37, 29)
    values = LAYOUTS[layout](rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape))
    assert isokern.sum(values) == math.fsum(np.ravel(values))


def test_products_are_not_rounded(rng):
    a, b = rng.normal(size=(2, 500))
    assert isokern.dot(a, b) == float(sum(Fraction(x) * Fraction(y) for x, y in zip(a, b)))
    assert isokern.dot(np.float32([0.1]), [3.0]) == float(np.float32(0.1)) * 3
    assert isokern.norm([3e-200, 4e-200]) == pytest.approx(5e-200, rel=1e-15, abs=0)


def test_results_keep_the_kind_and_type(kind, rng):
    points = rng.normal(size=(1000, 3)).astype(np.float32)
    given = kind.make(points)
    total = kind.to_numpy(isokern.sum(given[:, 1]))
    assert (total.dtype, total) == (np.float32, np.float32(math.fsum(points[:, 1].tolist())))
    sums, units = isokern.component_sums(given), isokern.normalize(given)
    rows = isokern.gather(given, kind.make(np.int32([5, 5, 999])))
    assert all(map(kind.holds, (sums, units, rows)))
    assert kind.to_numpy(sums)[1] == total
    assert (kind.to_numpy(rows) == points[[5, 5, 999]]).all()
    exact = points / np.linalg.norm(points.astype(float), axis=1, keepdims=True)
    np.testing.assert_allclose(kind.to_numpy(units), exact, rtol=1e-6)


def test_a_target_changes_where_it_lies(kind):
    table = kind.make(np.zeros((4, 2), np.float32))
    if kind.name.startswith("jax"):
        with pytest.raises(ValueError, match="read-only"):
            isokern.scatter_add(table, [0], [[1, 1]])
        return
    isokern.scatter_add(table[:, 1], [3, 0, 3], kind.make(np.float32([1, 2, 4])))
    isokern.scatter(table[:, 0], [1], [7])
    isokern.fill(table, [2], -1)
    assert kind.to_numpy(table).tolist() == [[0, 2], [7, 0], [-1, -1], [0, 5]]


@pytest.mark.parametrize("layout", ["dense", "fortran", "stepped", "reversed", "big-endian"])
@pytest.mark.parametrize("dtype", [bool, np.int16, np.uint64, np.float32, np.complex128])
def test_moves_equal_numpys(rng, layout, dtype):
    field = LAYOUTS[layout](rng.integers(0, 3, (40, 3, 7)).astype(dtype))
    places = rng.permutation(len(field))[:11].astype(np.uint8)
    assert (isokern.gather(field, places) == field[places]).all()
    expected = field.copy()
    expected[places] = field[:11]
    isokern.scatter(field, places, field[:11].copy())
    assert (field == expected).all()


def test_scatter_add_does_not_depend_on_order(rng):
    places, terms = rng.integers(0, 50, 100_000), rng.normal(size=100_000)
    first, second = np.zeros((2, 50))
    isokern.scatter_add(first, places, terms)
    isokern.scatter_add(second, places[::-1], terms[::-1])
    assert (first == second).all()
    np.testing.assert_allclose(first, np.bincount(places, terms), atol=1e-11)


def test_wide_terms_are_not_rounded_first():
    cell = np.zeros(1, np.float32)
    isokern.scatter_add(cell, [0, 0], [1e8 + 1, -1e8])
    assert cell[0] == 1


def test_masks_count():
    values = np.ma.array([1.0, np.nan, 4.0], mask=[0, 1, 0])
    assert isokern.sum(values) == 5
    assert isokern.dot(values, [2.0, np.inf, 1.0]) == 6
    with pytest.raises(ValueError, match="masked"):
        isokern.gather(values, [0])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: isokern.sum([1, 2]), TypeError, "int64; expected floats"),
        (lambda: isokern.sum("text"), TypeError, "expected floats"),
        (lambda: isokern.sum(np.zeros((1,) * 9)), ValueError, "at most 8"),
        (lambda: isokern.dot(np.ones(3), np.ones((3, 1))), ValueError, r"\(3, 1\)"),
        (lambda: isokern.normalize(np.ones((3, 7))), ValueError, "7"),
        (lambda: isokern.gather([1.0], [1]), ValueError, "indices"),
        (lambda: isokern.gather([1.0], [0.0]), TypeError, "expected integers"),
        (lambda: isokern.scatter(np.zeros(2, int), [0], [0.5]), TypeError, "source holds float"),
        (lambda: isokern.scatter(np.zeros(2, np.int8), [0], [300]), ValueError, "int8"),
        (lambda: isokern.fill(np.zeros(2, np.uint8), [0], 300), ValueError, "uint8"),
        (lambda: isokern.fill(np.zeros(2, int), [0], 1.7), TypeError, "value holds float"),
        (lambda: isokern.scatter_add([0.0], [0], [1.0]), ValueError, "no array"),
        (lambda: isokern.fill(np.broadcast_to(0.0, 3), [0], 1), ValueError, "read-only"),
        (lambda: isokern.fill(np.zeros(3, np.float16), [0], 1), TypeError, "float16"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
