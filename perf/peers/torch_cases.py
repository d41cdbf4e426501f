"""Each benchmark case as one would write it in PyTorch, at the same size.

All is in float32 but the products of searches for the best k, which users settle for in float16.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch_cascade import cascade, cluster, levels
from torch_training import batches, swept_networks, training
from torch_work import Work, once, uniform


def in_each_layout() -> list[Tensor]:
    """AoS, SoA and AoSoA, each seen as blocks x 8 x 3."""
    blocks = 1 << 24
    return [
        torch.rand(blocks, 8, 3),
        torch.rand(3, blocks, 8).permute(1, 2, 0),
        torch.rand(blocks, 3, 8).permute(0, 2, 1),
    ]


def total() -> Iterator[Work]:
    yield once(lambda values: values.sum(), torch.rand(1 << 29))


def total_of_doubles() -> Iterator[Work]:
    yield once(lambda values: values.sum(), torch.rand(1 << 28, dtype=torch.float64))


def dot() -> Iterator[Work]:
    yield once(torch.dot, torch.rand(1 << 28), torch.rand(1 << 28))


def scatter_add() -> Iterator[Work]:
    """index_put_ sorts, so its bits repeat, as those of index_add_ do not."""

    def deposit(mesh: Tensor, cells: Tensor, terms: Tensor) -> None:
        mesh.index_put_((cells,), terms, accumulate=True)

    cells = torch.randint(1 << 20, (1 << 27,))
    yield Work(deposit, [(torch.zeros(1 << 20), cells, torch.rand(1 << 27))], compiles=False)


def xyz_sum() -> Iterator[Work]:
    for points in in_each_layout():
        yield once(lambda p: p.sum((0, 1)), points)


def normalize() -> Iterator[Work]:
    def in_place(points: Tensor) -> None:
        x, y, z = points.split(1, dim=2)
        points *= (x * x + y * y + z * z).clamp_min(1e-38).rsqrt()

    for points in in_each_layout():
        yield once(in_place, points)


def convert() -> Iterator[Work]:
    for source, target in itertools.permutations(in_each_layout(), 2):
        yield once(lambda s, t: t.copy_(s), source, target)


def close_pair() -> tuple[Tensor, Tensor]:
    expected = uniform(-1, 1, 32768, 16384)
    return expected + expected * uniform(-4e-7, 4e-7, 32768, 16384), expected


def all_close(actual: Tensor, expected: Tensor) -> Tensor:
    return torch.isclose(actual, expected, 1e-5, 1e-6).all()


def compare_equal() -> Iterator[Work]:
    yield once(all_close, *close_pair())


def compare_early() -> Iterator[Work]:
    actual, expected = close_pair()
    actual[:, 0] = 8
    yield once(all_close, actual, expected)


def full_report(actual: Tensor, expected: Tensor) -> list[Any]:
    fails = ~torch.isclose(actual, expected, 1e-5, 1e-6)
    absolute = (actual - expected).abs().nan_to_num(0, 0)
    relative = (absolute / torch.maximum(actual.abs(), expected.abs())).nan_to_num(0, 0)
    counts = [
        test(side).sum() for side in (actual, expected) for test in (torch.isnan, torch.isinf)
    ]
    return [fails.sum(), fails.byte().argmax(), absolute.max(0), relative.max(0), counts]


def compare_report() -> Iterator[Work]:
    yield once(full_report, *(side.flatten() for side in close_pair()))


def running_sums(values: Tensor) -> Tensor:
    return torch.nn.functional.pad(values.cumsum(0).cumsum(1), (1, 0, 1, 0))


# The compiler fails on these, so they stay eager amid compiled code.
summed_area = torch.compiler.disable(running_sums)


def smooth_with_boxes(image: Tensor, counts: int, greatest: int) -> tuple[Tensor, Tensor, Tensor]:
    """Summed-area tables and a difference array, with the drop rule at the edges."""
    side = len(image)
    x = torch.arange(side, device=image.device)
    y = x[:, None]
    room = torch.minimum(torch.minimum(y, side - 1 - y), torch.minimum(x, side - 1 - x))
    # Sums of 32 bits wrap around, and their differences are right all the same.
    table = summed_area(torch.nn.functional.pad(image, (greatest,) * 4).int()).int()
    radius = torch.full_like(room, greatest)
    for r in range(greatest - 1, 0, -1):
        low, high = (slice(at, at + side) for at in (greatest - r, greatest + r + 1))
        held = table[high, high] - table[low, high] - table[high, low] + table[low, low]
        radius = torch.where((held >= counts) & (r <= room), r, radius)
    share = (radius <= room) / (2 * radius.double() + 1) ** 2
    reach = torch.minimum(radius, room)
    corners = [
        ((row * (side + 1) + column).flatten(), row_sign * column_sign)
        for row, row_sign in ((y - reach, 1), (y + reach + 1, -1))
        for column, column_sign in ((x - reach, 1), (x + reach + 1, -1))
    ]
    marks = share.new_zeros((side + 1) ** 2)
    for at, sign in corners:
        marks.index_add_(0, at, sign * share.flatten())
    norm = summed_area(marks.view(side + 1, -1))[1:-1, 1:-1]
    sums = summed_area(image / torch.where(norm > 1e-9, norm, 1)).flatten()
    out = share * torch.stack([sign * sums[at] for at, sign in corners]).sum(0).view(side, side)
    return out.float(), radius.float(), norm.float()


def boxes(side: int, counts: int, greatest: int) -> Iterator[Work]:
    yield once(smooth_with_boxes, torch.randint(256, (side, side)).float(), counts, greatest)


def smooth_with_tophats(image: Tensor, counts: int, spectra: list[Tensor]) -> Tensor:
    """A Fourier convolution for each radius. Float64 keeps the counts exact."""
    side = len(image)
    shape = (len(spectra[0]),) * 2

    def each_radius(values: Tensor) -> Iterator[Tensor]:
        spectrum = torch.fft.rfft2(values.double(), shape)
        return (torch.fft.irfft2(spectrum * kernel, shape)[:side, :side] for kernel in spectra)

    def at_own_radius(values: Tensor) -> Tensor:
        own = torch.zeros(side, side, dtype=torch.float64)
        for n, sums in enumerate(each_radius(values)):
            own = torch.where(level == n, sums, own)
        return own

    level = torch.zeros(side, side, dtype=torch.int16)
    for held in itertools.islice(each_radius(image), len(spectra) - 1):
        level += held < counts - 0.5
    share = 1 / at_own_radius(torch.ones_like(image))
    spread = sum(torch.fft.rfft2(share * (level == n), shape) * k for n, k in enumerate(spectra))
    norm = torch.fft.irfft2(spread, shape)[:side, :side]
    return (share * at_own_radius(image / norm)).float()


def tophat_spectra(side: int, greatest: int) -> list[Tensor]:
    offsets = torch.fft.fftfreq(side + 2 * greatest, 1 / (side + 2 * greatest)).round()
    squares = offsets[:, None] ** 2 + offsets**2
    return [
        torch.fft.rfft2((squares <= r * r).double()).real.clone() for r in range(1, greatest + 1)
    ]


def tophats() -> Iterator[Work]:
    image = cluster(4096, 4096)
    # The compiler generates no code for complex numbers.
    yield Work(smooth_with_tophats, [(image, 100, tophat_spectra(4096, 64))], compiles=False)


def cascades(
    rows: float, columns: float, max_radius: float, brightness: float = 1, is_full: bool = False
) -> Iterator[Work]:
    counts = cluster(int(rows), int(columns), brightness)
    exposure = uniform(0.5, 1, *counts.shape) if is_full else torch.ones_like(counts)
    background = 0.02 * exposure if is_full else None
    yield once(cascade, levels(10, max_radius), counts, exposure, background)


def overlap(distances: Tensor, s: Tensor, log_weights: Tensor) -> Tensor:
    return log_weights - distances / (2 * s) - 128 * torch.log(2 * math.pi * s)


def search(queries: int, k: int) -> Iterator[Work]:
    """Every score if k is 0. Queries go 128 at a time, so that their scores take 1 GiB."""
    means = torch.rand(1 << 21, 256)
    variances, log_weights = uniform(0.5, 1, len(means)), uniform(-5, 0, len(means))
    squares = means.square().sum(1)
    means = means.half() if k else means

    def best(query: Tensor, variance: Tensor) -> Any:
        products = query.to(means.dtype) @ means.T
        distances = query.square().sum(1, keepdim=True) + squares - 2 * products
        scores = overlap(distances, variance + variances, log_weights)
        return scores.topk(k) if k else scores

    groups = zip(torch.rand(queries, 256).split(128), uniform(0.5, 1, queries, 1).split(128))
    yield Work(best, list(groups))


def search_vectors(items: float, dimension: float, queries: float, k: float) -> Iterator[Work]:
    """The product and topk alone, which is the least that any score takes."""
    # The product is slower unless both sides are multiples of 8.
    rows, columns = (math.ceil(extent / 8) * 8 for extent in (items, dimension))
    vectors = torch.randn(rows, columns, dtype=torch.float16)
    groups = torch.randn(int(queries), columns, dtype=torch.float16).split(2**30 // rows)
    calls = [(group,) for group in groups]
    yield Work(lambda group: (group @ vectors.T).topk(int(k)), calls, compiles=False)


def search_diagonal(items: int, dimension: int, queries: int, k: int) -> Iterator[Work]:
    means, variances = torch.rand(items, dimension), uniform(0.5, 1, items, dimension)
    log_weights = uniform(-5, 0, items)

    def best(query: Tensor, variance: Tensor) -> Any:
        s = variance + variances
        terms = (query - means).square() / s + torch.log(2 * math.pi * s)
        return (log_weights - terms.sum(1) / 2).topk(k)

    asked = zip(torch.rand(queries, dimension), uniform(0.5, 1, queries, dimension))
    yield Work(best, list(asked))


def output_layer() -> Iterator[Work]:
    def step(inputs: Tensor, weights: Tensor, bias: Tensor, targets: Tensor, m: Tensor) -> Any:
        f = torch.addmm(bias, inputs, weights.T).sigmoid()
        b = targets - m * f
        return m * f, b * m * f * (1 - f), b * f * m * (1 - m), b.square().sum()

    rows = 1 << 20
    layer = uniform(-1, 1, rows, 256), uniform(-0.2, 0.2, 10, 256), uniform(-0.2, 0.2, 10)
    yield once(step, *layer, torch.rand(rows, 10), torch.rand(rows, 10))


# A case is as slow as the slowest work that it yields.
CASES: dict[str, Callable[[], Iterator[Work]]] = {
    "layout.sum": total,
    "layout.sum.double": total_of_doubles,
    "layout.sum.spread": total,
    "layout.dot": dot,
    "layout.scatter_add": scatter_add,
    "layout.xyz_sum": xyz_sum,
    "layout.normalize": normalize,
    "layout.convert": convert,
    "compare.equal": compare_equal,
    "compare.report": compare_report,
    "compare.early": compare_early,
    "smooth.hecbench": partial(boxes, 8192, 2000, 8),
    "smooth.wide": partial(boxes, 4096, 200000, 32),
    "smooth.sparse": tophats,
    "smooth.cascade": partial(cascades, 4096, 4096, 64),
    "smooth.cascade.full": partial(cascades, 4096, 4096, 64, is_full=True),
    "smooth.cascade.small": partial(cascades, 512, 512, 64),
    "search.score": partial(search, 1, 0),
    "search.top.1": partial(search, 1, 100),
    "search.top.64": partial(search, 64, 100),
    "search.top.1024": partial(search, 1024, 100),
    "search.vectors.1024": partial(search_vectors, 1 << 21, 256, 1024, 100),
    "search.vectors.768": partial(search_vectors, 500_000, 768, 1000, 10),
    "search.diagonal": partial(search_diagonal, 1 << 20, 256, 1, 100),
    "search.diagonal.batch": partial(search_diagonal, 500_000, 512, 1000, 10),
    "network.output_layer": output_layer,
    "network.spirals": partial(training, [2, 30, 10, 1], 194),
    "network.sonar": partial(training, [60, 30, 1], 208),
    "network.tall": partial(training, [85, 12, 10], 25010),
    "network.wide": partial(training, [784, 256, 10], 60000),
    "network.many": partial(training, [2, 30, 10, 1], 194, 1024),
    "network.many.wide": partial(training, [30, 128, 128, 1], 1000, 256),
    "network.many.tall": partial(training, [30, 64, 64, 1], 20000, 64),
    "network.step.default": partial(batches, [96, 128, 128, 128, 1], 128, 5),
    "network.step.many": partial(batches, [32, 64, 64, 1], 256, 1024),
    "network.step.many.bf16": partial(batches, [32, 64, 64, 1], 256, 1024, torch.bfloat16),
    "network.step.deep": partial(batches, [64, 256, 256, 256, 8], 256, 40),
    "network.step.deep.bf16": partial(batches, [64, 256, 256, 256, 8], 256, 40, torch.bfloat16),
}

# Each takes the shape that isokern-perf gives for a case of that sweep.
SWEEPS: dict[str, Callable[..., Iterator[Work]]] = {
    "network": swept_networks,
    "search": search_vectors,
    "smooth": cascades,
}
