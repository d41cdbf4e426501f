import isokern
import numpy as np
import pytest


def test_the_report_says_where(kind, rng):
    expected = rng.normal(size=(30, 20, 3)).astype(np.float32)
    actual = expected.copy()
    actual[7, 1, 2] += 1
    actual[20, 0, 0] += 5
    report = isokern.compare(kind.make(actual), np.asfortranarray(expected))
    assert (bool(report), report.elements, report.mismatches) == (False, 1800, 2)
    assert report.first_mismatch == ((7, 1, 2), actual[7, 1, 2], expected[7, 1, 2])
    assert report.largest_absolute.position == (20, 0, 0)
    with pytest.raises(AssertionError, match=r"\(7, 1, 2\)"):
        isokern.assert_close(kind.make(actual), kind.make(expected))
    isokern.assert_close(kind.make(actual), kind.make(expected), atol=5.01)


def test_numpys_rule_counts_what_isclose_does(rng):
    expected = rng.normal(size=5000)
    actual = expected + 1e-3 * rng.normal(size=5000)
    report = isokern.compare(actual, expected, atol=5e-4, rtol=1e-3, rule="numpy")
    assert report.mismatches == (~np.isclose(actual, expected, atol=5e-4, rtol=1e-3)).sum() > 0


@pytest.mark.parametrize(
    ("actual", "expected", "options", "is_equal"),
    [
        (np.zeros(3), np.zeros((3, 1)), {}, False),
        (np.zeros(3), np.zeros(4, int), {}, False),
        (1.0, 1, {}, True),
        (1.0, 2.0, {}, False),
        ([1e-12], [2e-12], {}, False),
        ([2**62], [2**62 + 1], {}, False),
        (np.uint8([255]), np.int8([-1]), {}, False),
        (np.uint64([5]), np.int64([5]), {}, True),
        ([True], [True], {}, True),
        ([1j], np.complex64([1j]), {}, True),
        (np.float32([0.1]), [0.1], {}, True),
        ([np.nan], [np.nan], {}, False),
        ([np.nan], [np.nan], {"equal_nan": True}, True),
        ([1.0], [np.nextafter(1, 2)], {"ulps": 1}, True),
        ([1.0], [np.nextafter(1, 2)], {"ulps": 0}, False),
        (np.ma.array([1, 2], mask=[0, 1]), np.ma.array([1, 9], mask=[0, 1]), {}, True),
        (np.ma.array([1, 0], mask=[0, 1]), [1, 0], {}, False),
    ],
)
def test_verdicts(actual, expected, options, is_equal):
    assert bool(isokern.compare(actual, expected, **options)) == is_equal


def test_bad_input_is_named():
    with pytest.raises(TypeError, match="no one type"):
        isokern.compare([2**62 + 1], [0.5])
    with pytest.raises(TypeError, match="ulps"):
        isokern.compare([1.0], [1.0], ulps=1e-6)
    with pytest.raises(TypeError, match="float16"):
        isokern.compare(np.float16([1]), np.float16([1]), ulps=1)
    with pytest.raises(ValueError, match="rule"):
        isokern.compare([1.0], [1.0], rule="nearly")
    with pytest.raises(ValueError, match="-1"):
        isokern.compare([1.0], [1.0], atol=-1)
