"""Times gammapy's adaptive smoothing, with 15 Gaussian scales up to half the greatest radius.

Usage: gammapy_smooth.py SIDE RADIUS SNR. Prints the median time in milliseconds.
"""

import statistics
import sys
import timeit

import astropy.units as u
import numpy as np
from gammapy.datasets import MapDataset
from gammapy.estimators import ASmoothMapEstimator
from gammapy.maps import MapAxis, WcsGeom

PIXEL_DEGREES = 0.01


def main() -> None:
    side, radius, snr = (int(word) for word in sys.argv[1:])
    offsets = (np.arange(side) - side // 2) / 100
    means = 0.05 + 20 / (1 + offsets[:, None] ** 2 + offsets**2) ** 1.5
    band = MapAxis.from_energy_bounds("1 TeV", "2 TeV", nbin=1)
    dataset = MapDataset.create(WcsGeom.create(npix=side, binsz=PIXEL_DEGREES, axes=[band]))
    dataset.counts.data[0] = np.random.default_rng(1).poisson(means)
    # It cannot do without a background. Without an exposure it has less to do.
    dataset.background.data[:] = 1e-3
    dataset.exposure = dataset.psf = dataset.edisp = None
    dataset.mask_safe.data[:] = True
    scales = np.geomspace(0.5, radius / 2, 15) * PIXEL_DEGREES * u.deg
    estimator = ASmoothMapEstimator(scales=scales, method="asmooth", threshold=snr)
    estimator.run(dataset)
    times = timeit.repeat(lambda: estimator.run(dataset), number=1, repeat=9)
    print(1000 * statistics.median(times))


if __name__ == "__main__":
    main()
