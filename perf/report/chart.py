"""Draws how much faster or slower each GPU case is than the quickest of its peers."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from results import Results, by_name, peer_times
from targets import GPU


def draw(results: Results, file: Path) -> None:
    figure = Figure(figsize=(8, 6), layout="constrained")
    axes = figure.subplots()
    for row, name in enumerate(GPU):
        peer, peer_ms = min(peer_times(results, name).items(), key=lambda entry: entry[1])
        lead = peer_ms / by_name(results)[name]["ms"]
        axes.barh(name, lead - 1, left=1, color="#2a7ab0" if lead >= 1 else "#d1495b")
        axes.text(max(lead, 1) * 1.04, row, f"{lead:#.3g}× {peer}", va="center", size=8)
    axes.set_xscale("log")
    axes.set_xlim(0.7, 150)
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1×", "2×", "5×", "10×", "20×", "50×"])
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(f"Speed against the quickest peer, {results['device']}", size=11)
    axes.set_xlabel("Peer's time over isokern's. Red, to the left of the line: the peer is faster.")
    # The same results then give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "isokern"}):
        figure.savefig(file, metadata={"Date": None, "Creator": None})
