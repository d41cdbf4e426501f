import isokern
import numpy as np
import pytest


@pytest.fixture
def counts(rng):
    y, x = np.mgrid[:97, :130]
    return rng.poisson(0.2 + 30 / (1 + ((x - 60) ** 2 + (y - 40) ** 2) / 20)).astype(np.float32)


def test_the_cascade_keeps_the_net_counts(kind, counts):
    exposure = np.linspace(1, 3, counts.size, dtype=np.float32).reshape(counts.shape)
    background = np.full_like(counts, 0.1)
    result = isokern.smooth(
        kind.make(counts), snr=4, exposure=kind.make(exposure), background=kind.make(background)
    )
    assert all(map(kind.holds, (result.image, result.error, result.radius)))
    net = (kind.to_numpy(result.image) * exposure).sum(dtype=float)
    assert net == pytest.approx((counts - background).sum(dtype=float), rel=1e-5)
    assert kind.to_numpy(result.radius)[40, 60] < 1
    assert 3 < kind.to_numpy(result.radius)[5, 5]


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"snr": 3}, "--snr 3"),
        (
            {"counts": 20, "max_radius": 9, "kernel": "cone"},
            "--counts 20 --max-radius 9 --kernel cone",
        ),
        ({"counts": 9, "max_radius": 4, "edges": "drop"}, "--counts 9 --max-radius 4 --edges drop"),
    ],
)
def test_the_command_gives_the_same_bits(command, counts, options, flags):
    np.save("counts.npy", counts)
    summary = command(f"smooth counts.npy out.npy --radius-map radii.npy {flags}")
    result = isokern.smooth(counts.astype(">i2"), **options)
    assert result.method == summary["method"]
    assert result.image.dtype == np.float32
    assert (result.image == np.load("out.npy")).all()
    assert (result.radius == np.load("radii.npy")).all()


def test_every_way_to_leave_pixels_out_agrees(counts):
    is_bad = np.zeros(counts.shape, bool)
    is_bad[35:45, 50:58] = True
    expected = isokern.smooth(np.where(is_bad, np.nan, counts)).image
    assert (np.isnan(expected) == is_bad).all()
    masked = isokern.smooth(np.ma.array(counts.astype(int), mask=is_bad)).image
    assert (masked.mask == is_bad).all()
    for result in (
        masked.data,
        isokern.smooth(counts, mask=~is_bad).image,
        isokern.smooth(counts, mask=np.where(is_bad, np.nan, 0.5)).image,
        isokern.smooth(counts, exposure=np.ma.array(np.ones_like(counts), mask=is_bad)).image,
    ):
        np.testing.assert_allclose(result, expected, rtol=1e-5)


def test_bands_that_share_radii_add_up(counts):
    radius = isokern.smooth(counts).radius
    whole, *bands = (
        isokern.smooth(band, radius=radius).image
        for band in (counts, counts // 2, counts - counts // 2)
    )
    np.testing.assert_allclose(sum(bands), whole, rtol=1e-4)


def test_large_integers_keep_their_digits():
    assert (isokern.smooth(np.full((8, 8), 2**24 + 1)).image == 2**24 + 1).all()


def test_progress_rises_to_one(counts):
    seen = []
    isokern.smooth(counts, progress=seen.append)
    assert seen == sorted(seen) and seen[-1] == 1


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"maps": ["noise"]}, ValueError, "'error'"),
        ({"snr": -1}, ValueError, "^snr is -1"),
        ({"snr": "high"}, TypeError, "snr is of type str"),
        ({"snr": 0}, ValueError, "more than 0"),
        ({"kernel": "round"}, ValueError, "'tophat'"),
        ({"exposure": np.ones((2, 2))}, ValueError, "^exposure"),
        ({"snr": 3, "kernel": "box"}, ValueError, "only the cascade"),
    ],
)
def test_bad_options_are_named(counts, options, error, words):
    with pytest.raises(error, match=words):
        isokern.smooth(counts, **options)
