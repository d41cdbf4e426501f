"""Adaptive smoothing: each pixel is averaged over as much of the image as its signal needs."""

import functools
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from . import _native
from ._arrays import dtype_of, export, mask_of, read, to_host
from ._frameworks import BOOL, FLOAT32, FLOAT64, Array, DType, framework_of
from ._progress import Progress, listener_for

Map = Literal["radius", "error", "norm", "sum"]
MAPS = get_args(Map)


@dataclass(frozen=True)
class Smoothed:
    """What `smooth` gives. Pixels that were left out are NaN, and masked if the counts were.

    A map that was not made is None.
    """

    #: With an exposure map, a rate.
    image: Array
    method: Literal["cascade", "kernel"]
    #: What the cascade aimed at and reached to, given or chosen.
    snr: float
    max_radius: float
    #: The counts that were left out for having no exposure.
    unexposed_counts: float
    #: The radius that each pixel took.
    radius: Array = None
    #: For the cascade, an estimate of each result's standard deviation.
    error: Array = None
    #: For the kernel method, the weight with which each pixel is spread, and the counts under it.
    norm: Array = None
    sum: Array = None


# Allocating takes longer than smoothing on a GPU, so the last one stays for the next frame.
@functools.lru_cache(maxsize=1, typed=True)
def smoother_for(dtype: DType, **options: Any) -> "_native.Smoother32":
    return (_native.Smoother64 if dtype == FLOAT64 else _native.Smoother32)(options)


def working_type(image: Array) -> DType:
    found = dtype_of(image)
    if found.kind == "f":
        return found
    # From here on, float32 skips whole numbers.
    coarse = 2**24
    is_wide = found.itemsize >= 4 and 0 not in image.shape
    is_large = is_wide and max(float(image.max()), -float(image.min())) > coarse
    return FLOAT64 if is_large else FLOAT32


def kept_pixels(mask: Array) -> Array:
    values = read("mask", mask, (2,), "biuf", masked_as=0)
    return values if dtype_of(values) == BOOL else read("mask", abs(values) > 0)


def smooth(
    image: Array,
    snr: float | None = None,
    *,
    counts: float | None = None,
    max_radius: float | None = None,
    exposure: Array = None,
    background: Array = None,
    mask: Array = None,
    radius: Array = None,
    maps: Sequence[Map] | None = None,
    progress: Progress = None,
    method: Literal["cascade", "kernel"] | None = None,
    kernel: str | None = None,
    min_radius: float | None = None,
    radius_count: int | None = None,
    spacing: Literal["linear", "log"] | None = None,
    sampling: Literal["centred", "ciao"] | None = None,
    edges: Literal["clip", "drop"] | None = None,
    normalize: bool | None = None,
) -> Smoothed:
    """Smooths an image of counts adaptively, and keeps its flux.

    It works in float64 if the image has that type or integers above 2**24, and else in float32.

    Args:
        snr: the signal-to-noise ratio that each pixel should reach; 5 by default.
        counts: in its place, the counts that each should gather.
        max_radius: in pixels; by default an eighth of the image's side, from 4 to 256.
        exposure: makes the result a rate. Pixels without any are left out.
        background: expected counts that are not signal. They are subtracted.
        mask: true for the pixels to keep, which is the reverse of a masked array's.
        radius: each pixel's radius, in place of a target, such as another band's `result.radius`.
        maps: the further results to make. By default the radius, and the error or the norm.
        method: the cascade, unless one of the arguments after this is given. Those belong to the
            kernel method of CIAO's dmimgadapt, which needs `counts` and `max_radius`.

    >>> photons = np.random.default_rng(0).poisson(0.5, (64, 64))
    >>> result = isokern.smooth(photons, snr=4)
    >>> round(float(result.image.sum())) == int(photons.sum())
    True
    """
    for name, bound in (("snr", snr), ("counts", counts), ("max_radius", max_radius)):
        if bound is not None and not isinstance(bound, numbers.Real):
            raise TypeError(f"{name} is of type {type(bound).__name__}; expected a number")
        if bound is not None and not bound > 0:
            raise ValueError(f"{name} is {bound}; expected more than 0")
    of_kernels = {
        "kernel": kernel,
        "min_radius": min_radius,
        "radius_count": radius_count,
        "spacing": spacing,
        "sampling": sampling,
        "edges": edges,
        "normalize": normalize,
    }
    options = {name: value for name, value in of_kernels.items() if value is not None}
    method = method or ("kernel" if options else "cascade")
    pixels = read("image", image, (2,), "biuf", masked_as=0)
    dtype = working_type(pixels)
    if dtype_of(pixels) != dtype or mask_of(image) is not None:
        pixels = read("image", image, dtype=dtype, masked_as=np.nan)
    given = {"image": pixels}
    for name, values in (("exposure", exposure), ("background", background), ("radius", radius)):
        if values is not None:
            given[name] = read(name, values, (2,), "biuf", dtype, masked_as=0)
            if (unknown := mask_of(values)) is not None and unknown.shape == pixels.shape:
                given["image"] = read("image", np.where(unknown, np.nan, to_host(given["image"])))
    if mask is not None:
        given["mask"] = kept_pixels(mask)

    framework = framework_of(image)
    usual = ("radius", "norm" if method == "kernel" else "error")
    names = ("image", *(usual if maps is None else maps))
    if not set(names[1:]) <= set(MAPS):
        raise ValueError(f"maps is {maps!r}; expected a list of some of {MAPS}")
    wanted = [framework.empty(pixels.shape, dtype) for _ in names]
    smoother = smoother_for(
        dtype, method=method, snr=snr, counts=counts, max_radius=max_radius, **options
    )
    arrays = export(*given.values(), *wanted)
    report = smoother.run(
        dict(zip(given, arrays)), dict(zip(names, arrays[len(given) :])), listener_for(progress)
    )
    results = [framework.give(result) for result in wanted]
    if hasattr(image, "mask") and isinstance(image, np.ma.MaskedArray):
        results = [np.ma.masked_invalid(result, copy=False) for result in results]
    return Smoothed(results[0], method, *report, **dict(zip(names[1:], results[1:])))
