"""Times the Python package: its import, a small call, and on a GPU three cases of isokern-perf.

Those have the shapes and the method of the C++ cases, on PyTorch's tensors.
"""

import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import isokern
import numpy as np

RUNS = 15


def import_ms() -> float:
    program = "import time; t = time.time(); import isokern; print(time.time() - t)"
    runs = (subprocess.check_output([sys.executable, "-c", program]) for _ in range(5))
    return 1e3 * statistics.median(map(float, runs))


def small_call_ms() -> float:
    values = np.ones(100)
    return statistics.median(timeit.repeat(lambda: isokern.sum(values), number=1000, repeat=RUNS))


def median_ms(call: Callable[[], object], wait: Callable[[], None]) -> float:
    warm = time.perf_counter() + 0.05
    call()
    while time.perf_counter() < warm:
        call()
    times = []
    for _ in range(RUNS):
        wait()
        start = time.perf_counter()
        call()
        wait()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def gpu_cases() -> Iterator[tuple[str, float]]:
    import torch
    from torch_cascade import cluster

    torch.manual_seed(0)
    wait = torch.cuda.synchronize
    # A default device would send every use of a tensor through more of PyTorch's Python code.
    values = torch.rand(2**29, device="cuda")
    yield "layout.sum", median_ms(lambda: isokern.sum(values), wait)

    image = cluster(4096, 4096).cuda()
    options: dict[str, Any] = {"counts": 100, "max_radius": 64, "maps": ()}
    yield "smooth.cascade", median_ms(lambda: isokern.smooth(image, **options), wait)

    def gaussians(count: int) -> tuple[Any, Any]:
        return torch.rand(count, 256, device="cuda"), (1 + torch.rand(count, device="cuda")) / 2

    index = isokern.GaussianIndex(256)
    index.add(*gaussians(2**21), log_weights=-5 * torch.rand(2**21, device="cuda"))
    queries = gaussians(1024)
    yield "search.top.1024", median_ms(lambda: index.search(*queries, k=100), wait)


def main() -> None:
    print(f"import isokern\t{import_ms():.3g} ms")
    print(f"sum of 100 values\t{small_call_ms():.3g} ms")
    if isokern.machine()["backend"] == "CUDA":
        for name, ms in gpu_cases():
            print(f"{name}\t{ms:.4g} ms")


if __name__ == "__main__":
    main()
