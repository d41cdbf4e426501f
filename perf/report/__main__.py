"""Times every target case beside its peers, and rewrites the performance page's table and chart."""

import argparse
import json
import re
from pathlib import Path

from results import measure_cpu, measure_gpu, measure_sweep
from tables import cpu_table, gpu_table, sweep_summary, sweep_table

DOCS = Path(__file__).resolve().parents[2] / "docs"


def publish(name: str, text: str) -> None:
    """Prints a section of the performance page, and puts it there."""
    print(text)
    page = DOCS / "performance.md"
    section = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(section.sub(lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text(), count=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["cuda", "openmp"])
    parser.add_argument("programs", type=Path, help="the folder of isokern-perf")
    parser.add_argument("--reuse", action="store_true", help="take its report.json as it is")
    parser.add_argument("--sweep", type=int, metavar="SEED", help="time random shapes instead")
    parser.add_argument("--tables", type=Path, help="fit the CSV files of this folder instead")
    arguments = parser.parse_args()
    if arguments.tables is not None:
        from accuracy import accuracy_table  # Only this needs scikit-learn and pandas.

        publish(
            "tables", accuracy_table(arguments.programs, sorted(arguments.tables.glob("*.csv")))
        )
        return
    on_gpu = arguments.backend == "cuda"
    if arguments.sweep is not None and not on_gpu:
        parser.error("--sweep times PyTorch on a GPU; expected BACKEND=cuda")
    kept = arguments.programs / "report.json"
    if arguments.sweep is not None:
        sweep = measure_sweep(arguments.programs, arguments.sweep)
        (arguments.programs / f"sweep-{arguments.sweep}.json").write_text(json.dumps(sweep))
        print(sweep_table(sweep))
    elif not arguments.reuse:
        kept.write_text(json.dumps((measure_gpu if on_gpu else measure_cpu)(arguments.programs)))
    sweeps = [json.loads(file.read_text()) for file in arguments.programs.glob("sweep-*.json")]
    if sweeps:
        publish("sweeps", sweep_summary(sweeps))
    if not kept.exists():
        return
    results = json.loads(kept.read_text())
    publish(arguments.backend, (gpu_table if on_gpu else cpu_table)(results))
    if on_gpu:
        from chart import draw  # Only this needs Matplotlib.

        draw(results, sweeps, DOCS / "images/speed.svg")


if __name__ == "__main__":
    main()
