"""Results as Markdown. Bold marks a missed target, and a peer that is faster."""

from statistics import geometric_mean

from results import Results, by_name, peer_times
from targets import CPU_LEAD, CPU_SHARE, GPU, LEAST_PEER_MS, SWEEP_LEAD

GPU_PEERS = ["PyTorch eager", "PyTorch compiled", "PyTorch graph", "CUB"]


def figure(value: float | None, is_bold: bool = False, unit: str = "") -> str:
    if value is None:
        return ""
    text = (f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}") + unit
    return f"**{text}**" if is_bold else text


def share(case: dict[str, float], target: float = 0) -> str:
    if "share" not in case:
        return ""
    return f"**{case['share']:.0%}**" if case["share"] < target else f"{case['share']:.0%}"


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [heading, *rows]]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def set_up(results: Results) -> str:
    limits = ", ".join(
        f"{case['gb_per_s']:.0f} GB/s to {name.removeprefix('limit.')}"
        for name, case in by_name(results).items()
        if name in ("limit.read", "limit.copy")
    )
    versions = {line["peer"].split()[0]: line["version"] for line in results.get("peers", [])}
    peers = "".join(f", {peer} {version}" for peer, version in versions.items())
    return f"{results['device']}, Kokkos {results['kokkos']}{peers}. Limits: {limits}."


def gpu_table(results: Results) -> str:
    rows = []
    for name, target in GPU.items():
        case, peers = by_name(results)[name], peer_times(results, name)
        ours = [figure(case["ms"], case["ms"] > target.ms), f"{target.ms:g}", share(case)]
        theirs = [peers.get(peer) for peer in GPU_PEERS] + [target.origin]
        rows.append([name, target.work, *ours])
        rows[-1] += [figure(ms, ms is not None and ms < case["ms"]) for ms in theirs]
    heading = ["Case", "Work", "isokern", "Target", "Of limit", *GPU_PEERS, "Origin"]
    return f"{set_up(results)}\n\n{table(heading, rows)}"


def sweep_table(results: Results) -> str:
    """Each shape is set against PyTorch's quickest way of running it."""
    rows, summaries = [], []
    for workload, (worst, mean) in SWEEP_LEAD.items():
        leads = []
        for name, case in by_name(results).items():
            if not name.startswith(f"sweep.{workload}."):
                continue
            peer = min(peer_times(results, name).values())
            leads.append(max(peer, LEAST_PEER_MS.get(workload, 0)) / case["ms"])
            shape = ", ".join(f"{key} {value:.4g}" for key, value in case["shape"].items())
            lead = figure(leads[-1], leads[-1] < worst, "×")
            rows.append([name, shape, figure(case["ms"]), figure(peer), lead])
        least, usual = min(leads), geometric_mean(leads)
        summaries.append(
            f"{workload}: at worst {figure(least, least < worst, '×')} (target {worst}×), "
            f"geometric mean {figure(usual, usual < mean, '×')} (target {mean}×)"
        )
    heading = ["Case", "Shape", "isokern", "PyTorch", "Lead"]
    return "\n\n".join([set_up(results), table(heading, rows), *summaries])


def cpu_table(results: Results) -> str:
    rows = []
    for name in sorted(GPU | CPU_LEAD, key=lambda name: name.split(".")[0] != "layout"):
        if name.endswith(".bf16"):
            continue
        case, pair = by_name(results)[name], by_name(results["two_threads"]).get(name)
        row = [name, figure(case["ms"]), share(case, CPU_SHARE.get(name, 0)), "", ""]
        # A case of microseconds is not shared out.
        if pair and case["ms"] > 1:
            gain = case["ms"] / pair["ms"]
            row[3] = figure(gain, gain < 1.7 and pair.get("share", 0) < 0.85, "×")
        if "peer" in case:
            lead = case["peer_ms"] / case["ms"]
            row[4] = f"{figure(lead, lead < CPU_LEAD[name], '×')} {case['peer']}"
            row[4] += f" (target {CPU_LEAD[name]}×)"
        rows.append(row)
    heading = ["Case", "One thread", "Of limit", "Gain from two", "Speed against a peer"]
    return f"{set_up(results)}\n\n{table(heading, rows)}"
