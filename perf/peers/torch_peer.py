"""Times PyTorch on a GPU: eager, compiled, and the quicker of the two replayed as a CUDA graph.

Usage: torch_peer.py [CASE...]. Prints a line of JSON for each case and way of running it.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch_cases import CASES, Kernel, Work

RUNS = 9


def median_milliseconds(run: Callable[[], object]) -> float:
    """The first run warms up."""
    times = []
    for _ in range(1 + RUNS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        run()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def time_each_way(work: Work) -> dict[str, float]:
    def run_with(kernel: Kernel) -> None:
        for arguments in work.calls:
            kernel(*arguments)

    torch.compiler.reset()
    kernels = {"eager": work.kernel}
    if work.compiles:
        kernels["compiled"] = torch.compile(work.kernel, dynamic=False)
    times = {way: median_milliseconds(lambda: run_with(kernels[way])) for way in kernels}
    graph_times = []
    for kernel in kernels.values():
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            run_with(kernel)
        graph_times.append(median_milliseconds(graph.replay))
    times["graph"] = min(graph_times)
    return {way: ms / work.epochs for way, ms in times.items()}


def main() -> None:
    torch.set_default_device("cuda")
    torch.manual_seed(1)
    for name in sys.argv[1:] or CASES:
        variants = [time_each_way(work) for work in CASES[name]()]
        for way in variants[0]:
            ms = max(times[way] for times in variants)
            line = {"name": name, "peer": f"PyTorch {way}", "ms": ms, "version": torch.__version__}
            print(json.dumps(line), flush=True)
        torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
