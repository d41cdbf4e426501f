"""The cascade in PyTorch, in float32. A level costs the same at any spacing."""

import math
from typing import NamedTuple

import torch
from torch import Tensor


class Planes(NamedTuple):
    """The rates are net and gross, or one plane for both."""

    rates: Tensor
    seen: Tensor
    share: Tensor
    noise: Tensor


def ratio(a: Tensor, b: Tensor) -> Tensor:
    return torch.where(b > 0, a / b, 0)


def spline_taps(spacing: int) -> Tensor:
    """The weights of a pixel's four knots, for each of its places between two of them."""
    t = (torch.arange(spacing) / spacing - torch.arange(-1, 3)[:, None]).abs()
    return torch.where(t < 1, 2 / 3 - t * t + t**3 / 2, (2 - t) ** 3 / 6)


def down(planes: Tensor, taps: Tensor) -> Tensor:
    """Along the last axis, which then changes places with the one before."""
    spacing = taps.shape[1]
    cells = torch.nn.functional.pad(planes, (0, -planes.shape[-1] % spacing))
    cells = cells.reshape(*cells.shape[:-1], -1, spacing)  # The compiler cannot trace unflatten.
    parts = [torch.nn.functional.pad((cells * taps[k]).sum(-1), (k, 3 - k)) for k in range(4)]
    return (parts[0] + parts[1] + parts[2] + parts[3]).mT


def up(knots: Tensor, taps: Tensor, length: int) -> Tensor:
    cells = knots.shape[-1] - 3
    terms = [knots[..., k : k + cells, None] * taps[k] for k in range(4)]
    return (terms[0] + terms[1] + terms[2] + terms[3]).flatten(-2)[..., :length].mT


def level(planes: Planes, exposure: Tensor, taps: Tensor, numbers: Tensor) -> Planes:
    rates, seen, share, noise = planes
    target, least_noise, noise_before, step = numbers
    allowed = (rates[0] * ratio(seen, rates[-1]).sqrt() / target).maximum(least_noise)
    share = torch.where(share == 1, ((noise_before - allowed) / step).clamp(0, 1), 0)
    weight = (share * exposure)[None]
    sums = down(down(torch.cat([exposure[None], weight, weight * rates]), taps), taps)
    knots = torch.cat([sums[:1] / taps.shape[1] ** 2, ratio(sums[2:], sums[1])])
    pooled = up(up(knots, taps, exposure.shape[1]), taps, exposure.shape[0])
    return Planes(
        rates.lerp(pooled[1:], share), seen.lerp(pooled[0], share), share, noise - share * step
    )


def levels(snr: float, max_radius: float) -> list[tuple[Tensor, Tensor]]:
    found = []
    area, spacing = 1.0, 1
    while area < math.pi * max_radius**2:
        wider = area + 8 * math.pi * spacing**2 / 3
        least_noise = 1 / (math.sqrt(math.pi) * max_radius)
        numbers = [snr + 1, least_noise, area**-0.5, area**-0.5 - wider**-0.5]
        found.append((spline_taps(spacing), torch.tensor(numbers)))
        area, spacing = wider, 2 * spacing
    return found


def cascade(
    schedule: list[tuple[Tensor, Tensor]],
    counts: Tensor,
    exposure: Tensor,
    background: Tensor | None = None,
) -> tuple[Tensor, ...]:
    """With a background it gives the error and the radius too."""
    if background is None:
        rates = counts[None]
    else:
        rates = torch.stack([counts - background, counts.abs()]) / exposure
    planes = Planes(rates, exposure.clone(), torch.ones_like(counts), torch.ones_like(counts))
    for taps, numbers in schedule:
        planes = level(planes, exposure, taps, numbers)
    if background is None:
        return (planes.rates[0],)
    error = planes.noise * ratio(planes.rates[1], planes.seen).sqrt()
    return planes.rates[0], error, 1 / (math.sqrt(math.pi) * planes.noise)


def cluster(rows: int, columns: int, brightness: float = 1) -> Tensor:
    y, x = ((torch.arange(side) - side // 2) / 100 for side in (rows, columns))
    return torch.poisson(brightness * (0.05 + 20 / (1 + y[:, None] ** 2 + x**2) ** 1.5))
