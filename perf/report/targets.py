"""The cases of the report, and what each should reach."""

from typing import NamedTuple


class Target(NamedTuple):
    """Milliseconds on an H100. The origin is the hand-written CUDA kernel that was replaced."""

    work: str
    ms: float
    origin: float | None = None


GPU = {
    "layout.sum": Target("2^29 values, exactly rounded", 0.76),
    "layout.sum.double": Target("2^28 doubles", 0.80),
    "layout.sum.spread": Target("2^29 values with exponents over the whole range", 3),
    "layout.dot": Target("2 × 2^28 values", 0.76),
    "layout.scatter_add": Target("2^27 values into 2^20 random cells", 5),
    "layout.xyz_sum": Target("2^27 points, slowest of AoS, SoA and AoSoA", 0.60),
    "layout.normalize": Target("the same, in place", 1.15),
    "layout.convert": Target("the same, slowest pair", 1.2),
    "compare.equal": Target("two 16384 × 32768 matrices, slowest rule", 1.47, 1.48),
    "compare.report": Target("the same, with the report", 1.55),
    "compare.early": Target("the verdict when the first row differs", 0.06, 1.48),
    "smooth.cascade": Target("4096² Poisson counts, counts 100, radii to 64", 1.0),
    "smooth.cascade.full": Target("the same with exposure, background, error and radii", 1.8),
    "smooth.cascade.small": Target("smooth.cascade on 512²", 0.15),
    "smooth.hecbench": Target("8192², counts 2000, radii 1–8, drop; three maps", 1.4, 5.89),
    "smooth.wide": Target("4096², counts 200000, radii 1–32, drop", 2.5, 106),
    "smooth.sparse": Target("4096² Poisson counts, tophat, counts 100, radii 1–64", 25),
    "search.score": Target("2^21 × 256, one query, every score", 0.75, 13.5),
    "search.top.1": Target("the same, best 100", 0.30),
    "search.top.64": Target("64 queries", 0.55),
    "search.top.1024": Target("1024 queries", 4.0),
    "search.vectors.1024": Target("the same as plain vectors, slowest metric", 3.3),
    "search.vectors.768": Target("500,000 × 768, 1000 queries, best 10, slowest metric", 2.4),
    "search.diagonal": Target("2^20 × 256, diagonal, one query", 0.9),
    "search.diagonal.batch": Target("500,000 × 512, diagonal, 1000 queries, best 10", 80),
    "network.output_layer": Target("2^20 rows, 256 → 10, gated", 0.55, 6.50),
    "network.spirals": Target("an epoch of 2-30-10-1, 194 rows", 0.010),
    "network.sonar": Target("60-30-1, 208 rows", 0.015),
    "network.tall": Target("85-12-10, 25010 rows", 0.030),
    "network.wide": Target("784-256-10, 60000 rows", 1.4),
    "network.many": Target("1024 spirals networks", 0.08),
    "network.many.wide": Target("256 × 30-128-128-1, 1000 rows", 1.3),
    "network.many.tall": Target("64 × 30-64-64-1, 20000 rows", 2.2),
    "network.step.default": Target("an AdamW step of 5 × 96-128-128-128-1, 128 rows each", 0.05),
    "network.step.many": Target("1024 × 32-64-64-1, 256 rows each", 0.38),
    "network.step.many.bf16": Target("the same in bfloat16", 0.13),
    "network.step.deep": Target("40 × 64-256-256-256-8, 256 rows each", 0.35),
    "network.step.deep.bf16": Target("the same in bfloat16", 0.15),
}

# The least lead over PyTorch on any shape of a sweep, and in the geometric mean.
SWEEP_LEAD = {"network": (1, 2.5), "search": (1, 2.5), "smooth": (3, 8)}
# A call's launches take this long, so a quicker peer counts as taking it too.
LEAST_PEER_MS = {"search": 0.15}

# On one CPU thread: the least share of the memory limit, and the least lead over the case's peer.
CPU_SHARE = {
    "layout.sum": 0.7,
    "layout.normalize": 0.85,
    "layout.convert": 0.85,
    "compare.equal": 0.85,
    "compare.report": 0.85,
    "search.score": 0.85,
}
CPU_LEAD = {
    "layout.gather.points": 1,
    "compare.equal": 3,
    "smooth.cascade": 40,
    "smooth.hecbench": 10,
    "smooth.wide": 100,
    "search.top.64": 2,
    "search.k10000.1": 1,
    "search.k10000.64": 1,
    "search.small.1": 2.5,
    "search.small.256": 2,
    "network.spirals": 3,
    "network.tall": 3,
}

# The least gain from so many cores, for cases that are bound by arithmetic.
MANY_CORES = 16
CPU_GAIN = dict.fromkeys(["smooth.sparse", "search.top.1024", "network.step.many"], 11)
