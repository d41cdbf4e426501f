"""Results as Markdown. Bold marks a missed target, and a peer that is faster."""

from statistics import geometric_mean

from results import Results, all_leads, by_name, peer_times, sweep_leads
from targets import CPU_GAIN, CPU_LEAD, CPU_SHARE, GPU, MANY_CORES, SWEEP_LEAD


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
        peer = min(peers, key=peers.__getitem__, default=None)
        theirs = f"{figure(peers[peer], peers[peer] < case['ms'])}, {peer}" if peer else ""
        rows.append([name, target.work, *ours, theirs, figure(target.origin)])
    heading = ["Case", "Work", "isokern", "Target", "Of limit", "Quickest peer", "Origin"]
    return f"{set_up(results)}\n\n{table(heading, rows)}"


def sweep_table(results: Results) -> str:
    rows = []
    for workload, (worst, _) in SWEEP_LEAD.items():
        for name, lead in sweep_leads(results, workload).items():
            case, peer = by_name(results)[name], min(peer_times(results, name).values())
            shape = ", ".join(f"{key} {value:.4g}" for key, value in case["shape"].items())
            rows.append([name, shape, figure(case["ms"]), figure(peer)])
            rows[-1].append(figure(lead, lead < worst, "×"))
    return table(["Case", "Shape", "isokern", "PyTorch", "Lead"], rows)


def sweep_summary(sweeps: list[Results]) -> str:
    rows = []
    for workload, (worst, mean) in SWEEP_LEAD.items():
        if leads := all_leads(sweeps, workload):
            least, usual = min(leads), geometric_mean(leads)
            rows.append([workload, str(len(leads)), figure(least, least < worst, "×"), f"{worst}×"])
            rows[-1] += [figure(usual, usual < mean, "×"), f"{mean}×"]
    heading = ["Sweep", "Shapes", "Least lead", "Target", "Geometric mean", "Target"]
    return f"{set_up(sweeps[0])}\n\n{table(heading, rows)}"


def cpu_table(results: Results) -> str:
    rows = []
    for name in sorted(GPU | CPU_LEAD, key=lambda name: name.split(".")[0] != "layout"):
        if name.endswith(".bf16"):
            continue
        case = by_name(results)[name]
        row = [name, figure(case["ms"]), share(case, CPU_SHARE.get(name, 0)), ""]
        if "peer" in case:
            lead = case["peer_ms"] / case["ms"]
            row[3] = f"{figure(lead, lead < CPU_LEAD[name], '×')} {case['peer']}"
            row[3] += f" (target {CPU_LEAD[name]}×)"
        rows.append(row)
    if "many_cores" in results:
        for name, target in CPU_GAIN.items():
            ms = by_name(results["many_cores"])[name]["ms"]
            gain = by_name(results)[name]["ms"] / ms
            lead = f"{figure(gain, gain < target, '×')} one thread (target {target}×)"
            rows.append([f"{name}, {MANY_CORES} threads", figure(ms), "", lead])
    heading = ["Case", "isokern", "Of limit", "Speed against a peer"]
    return f"{set_up(results)}\n\n{table(heading, rows)}"
