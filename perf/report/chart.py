"""Draws how much faster or slower each GPU case, and each shape of the sweeps, is than its peer."""

from pathlib import Path
from statistics import geometric_mean

from matplotlib import rc_context
from matplotlib.figure import Figure
from results import Results, all_leads, by_name, peer_times
from targets import GPU, SWEEP_LEAD


def colour_of(lead: float) -> str:
    return "#2a7ab0" if lead >= 1 else "#d1495b"


def draw(results: Results, sweeps: list[Results], file: Path) -> None:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    names: list[str] = []

    def add_row(name: str, rightmost: float, text: str) -> None:
        axes.text(max(rightmost, 1) * 1.08, len(names), text, va="center", size=8)
        names.append(name)

    for name in GPU:
        if peers := peer_times(results, name):
            peer = min(peers, key=peers.__getitem__)
            lead = peers[peer] / by_name(results)[name]["ms"]
            axes.barh(len(names), lead - 1, left=1, color=colour_of(lead))
            add_row(name, lead, f"{lead:#.3g}× {peer}")
    for workload in SWEEP_LEAD:
        if leads := all_leads(sweeps, workload):
            axes.scatter(leads, [len(names)] * len(leads), 14, [*map(colour_of, leads)], alpha=0.7)
            mean = f"mean {geometric_mean(leads):#.3g}×"
            add_row(f"{workload}, {len(leads)} random shapes", max(leads), mean)
    figure.set_size_inches(8, 1 + 0.22 * len(names))
    axes.set_yticks(range(len(names)), names, size=9)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xscale("log")
    axes.set_xlim(right=4 * axes.get_xlim()[1])
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.xaxis.set_minor_formatter("")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(f"Speed against the quickest peer, {results['device']}", size=11)
    axes.set_xlabel("Peer's time over isokern's. Red, left of the line: the peer is faster.")
    # The same results then give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "isokern"}):
        figure.savefig(file, metadata={"Date": None, "Creator": None})
