"""Times PyTorch on a GPU: eager, compiled, and each of those replayed as a CUDA graph.

Usage: torch_peer.py [CASE...]. Prints a line of JSON for each case and way of running it. A case of
a sweep is followed by its shape, as in 'sweep.smooth.3={"rows": 300, ...}'.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import torch
from torch_cases import CASES, SWEEPS
from torch_work import Kernel, Work

RUNS = 9
WARM_UP_MS = 50
# A run this long varies little, and gains little from a graph.
LONG_MS = 40


def milliseconds(run: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    run()
    torch.cuda.synchronize()
    return 1000 * (time.perf_counter() - start)


def median_milliseconds(run: Callable[[], object]) -> float:
    run()  # This may compile.
    warm_up = milliseconds(run)
    if warm_up > LONG_MS:
        return warm_up
    while warm_up < WARM_UP_MS:
        warm_up += milliseconds(run)
    return statistics.median(milliseconds(run) for _ in range(RUNS))


def time_each_way(work: Work) -> dict[str, float]:
    def run_with(kernel: Kernel) -> None:
        for arguments in work.calls:
            kernel(*arguments)

    torch.compiler.reset()
    kernels = {"eager": work.kernel}
    if work.compiles:
        kernels["compiled"] = torch.compile(work.kernel, dynamic=False)
    times = {way: median_milliseconds(partial(run_with, k)) for way, k in kernels.items()}
    graph_times = []
    for way, kernel in kernels.items():
        if times[way] > LONG_MS and times[way] > min(times.values()):
            continue
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            run_with(kernel)
        graph_times.append(median_milliseconds(graph.replay))
    times["graph"] = min(graph_times)
    return {way: ms / work.epochs for way, ms in times.items()}


def main() -> None:
    torch.set_default_device("cuda")
    torch.manual_seed(1)
    for case in sys.argv[1:] or CASES:
        name, _, shape = case.partition("=")
        works = SWEEPS[name.split(".")[1]](**json.loads(shape)) if shape else CASES[name]()
        variants = [time_each_way(work) for work in works]
        for way in variants[0]:
            ms = max(times[way] for times in variants)
            line = {"name": name, "peer": f"PyTorch {way}", "ms": ms, "version": torch.__version__}
            print(json.dumps(line), flush=True)
        torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
