"""Draws one FITS image, or three as red, green and blue, with its sky coordinates.

Usage: draw.py PICTURE.png IMAGE.fits [GREEN.fits BLUE.fits]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS
from matplotlib.colors import LogNorm


def main() -> None:
    picture, *files = sys.argv[1:]
    header = fits.getheader(files[0])
    bands = np.dstack([fits.getdata(file) for file in files])
    brightness = bands.mean(axis=2)
    faint, bright = np.nanpercentile(brightness, [10, 99.99])
    stretch = LogNorm(max(faint, bright / 1000), bright, clip=True)

    figure = plt.figure(figsize=(6.4, 5.4), layout="constrained")
    axes = figure.add_subplot(projection=WCS(header))
    if len(files) == 1:
        drawn = axes.imshow(brightness, norm=stretch, cmap="inferno")
        figure.colorbar(drawn, label=header.get("BUNIT", ""))
    else:
        # Stretching the brightness alone keeps each pixel's colour.
        gain = stretch(brightness) / np.maximum(brightness, bright / 1000)
        axes.imshow(np.nan_to_num(bands * np.asarray(gain)[..., None]).clip(0, 1))
    axes.set(xlabel="Right ascension", ylabel="Declination")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main()
