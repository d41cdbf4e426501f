"""Runs isokern-perf and the peers, one after the other."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from targets import CPU_GAIN, CPU_LEAD, GPU, LEAST_PEER_MS, MANY_CORES

# What isokern-perf writes with --json, and under "peers" the lines of the peers' programs.
Results = dict[str, Any]

TORCH_PEER = Path(__file__).parents[1] / "peers/torch_peer.py"


def run_isokern(programs: Path, arguments: list[str], threads: int | None = None) -> Results:
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    with tempfile.NamedTemporaryFile("r") as file:
        command = [str(programs / "isokern-perf"), *arguments, "--json", file.name]
        subprocess.run(command, check=True, env=environment)
        results: Results = json.loads(Path(file.name).read_text())
    return results


def named(cases: Iterable[str]) -> list[str]:
    return ["--exact", "--filter", ",".join(cases)]


def lines_of(*command: str | Path) -> list[Any]:
    print("Running", *command[:2], flush=True)
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def measure_gpu(programs: Path) -> Results:
    results = run_isokern(programs, named(GPU))
    results["peers"] = lines_of(programs / "isokern-perf-cub")
    results["peers"] += lines_of(sys.executable, TORCH_PEER)
    return results


def measure_sweep(programs: Path, seed: int) -> Results:
    results = run_isokern(programs, ["--sweep", str(seed)])
    cases = [f"{c['name']}={json.dumps(c['shape'])}" for c in results["cases"] if "shape" in c]
    results["peers"] = lines_of(sys.executable, TORCH_PEER, *cases)
    return results


def measure_cpu(programs: Path) -> Results:
    """One thread holds the BLAS and NumPy to one as well."""
    results = run_isokern(programs, named(GPU | CPU_LEAD), 1)
    if len(os.sched_getaffinity(0)) >= MANY_CORES:
        results["many_cores"] = run_isokern(programs, named(CPU_GAIN), MANY_CORES)
    return results


def by_name(results: Results) -> dict[str, Any]:
    return {case["name"]: case for case in results["cases"]}


def peer_times(results: Results, name: str) -> dict[str, float]:
    return {line["peer"]: line["ms"] for line in results["peers"] if line["name"] == name}


def sweep_leads(results: Results, workload: str) -> dict[str, float]:
    """The time of PyTorch's quickest way over isokern's, for each shape that both have run."""
    return {
        name: max(min(peers.values()), LEAST_PEER_MS.get(workload, 0)) / case["ms"]
        for name, case in by_name(results).items()
        if name.startswith(f"sweep.{workload}.") and (peers := peer_times(results, name))
    }


def all_leads(sweeps: list[Results], workload: str) -> list[float]:
    return [lead for results in sweeps for lead in sweep_leads(results, workload).values()]
