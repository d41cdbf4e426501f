"""Writes a made-up X-ray observation of a galaxy cluster, in three bands, to the current folder."""

from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.wcs import WCS
from numpy.typing import NDArray

SIDE = 600
Plane = NDArray[np.float64]
y, x = np.mgrid[:SIDE, :SIDE] - SIDE / 2


def blob(x0: float, y0: float, core: float, slope: float) -> Plane:
    return np.asarray((1 + ((x - x0) ** 2 + (y - y0) ** 2) / core**2) ** -slope)


def exposure_map() -> Plane:
    """Four turned chips with gaps between them, dimmer away from the axis."""
    u, v = abs(0.94 * x + 0.34 * y - 40), abs(0.94 * y - 0.34 * x + 45)
    on_chips = np.maximum(abs(0.94 * x + 0.34 * y), abs(0.94 * y - 0.34 * x)) < 230
    return np.asarray(5e4 * on_chips * np.where(np.minimum(u, v) < 4, 0.25, 1) * blob(0, 0, 500, 1))


def main() -> None:
    random = np.random.default_rng(7)
    wcs = WCS(naxis=2)
    wcs.wcs.ctype, wcs.wcs.crval = ["RA---TAN", "DEC--TAN"], [150, 2]
    wcs.wcs.crpix, wcs.wcs.cdelt = [SIDE / 2 + 1] * 2, [-2 / 3600, 2 / 3600]

    def save(name: str, pixels: NDArray[np.generic], unit: str) -> None:
        header = wcs.to_header()
        header["BUNIT"] = unit
        fits.writeto(f"{name}.fits", pixels, header, overwrite=True)

    cavities = (1 - 0.7 * blob(-32, 32, 22, 4)) * (1 - 0.7 * blob(6, -14, 22, 4))
    gas = 3 * blob(-15, 10, 45, 1.6) * cavities
    cool = 7 * blob(-15, 10, 9, 2) + 1.2 * blob(110, -105, 16, 1.5)
    hot = 0.8 * np.exp(-(((np.hypot(x - 125, y + 120) - 85) / 12) ** 2)) * blob(62, -60, 70, 3)
    stars = random.uniform(-190, 190, (24, 2))
    points = [random.uniform(2, 14) * blob(x0, y0, 3, 5) for x0, y0 in stars]
    exposure = exposure_map()
    background = 0.06 * exposure / exposure.max()
    total = np.zeros((SIDE, SIDE), np.int16)
    for n, band in enumerate(["soft", "medium", "hard"]):
        sky = gas + cool * (1, 0.35, 0.05)[n] + hot * (0.1, 0.5, 1)[n] + sum(points[n::3])
        counts = random.poisson((sky + sum(points) / 2) * exposure / 3e4 + background)
        save(band, counts.astype(np.int16), "count")
        total += counts
    save("counts", total, "count")
    save("exposure", exposure.astype(np.float32), "s")
    save("background", (3 * background).astype(np.float32), "count")
    save("band_background", background.astype(np.float32), "count")
    places = wcs.wcs_pix2world(stars + SIDE / 2, 0)
    lines = [f'-circle({ra:.5f},{dec:.5f},13")\n' for ra, dec in places]
    Path("sources.reg").write_text("".join(["fk5\n", *lines]))


if __name__ == "__main__":
    main()
