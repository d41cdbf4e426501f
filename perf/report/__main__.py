"""Times every target case beside its peers, and rewrites the performance page's table and chart."""

import argparse
import json
import re
from pathlib import Path

from results import measure_cpu, measure_gpu, measure_sweep
from tables import cpu_table, gpu_table, sweep_table

DOCS = Path(__file__).resolve().parents[2] / "docs"


def replace_section(page: Path, name: str, text: str) -> None:
    section = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(section.sub(lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text(), count=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["cuda", "openmp"])
    parser.add_argument("programs", type=Path, help="the folder of isokern-perf")
    parser.add_argument("--reuse", action="store_true", help="take its report.json as it is")
    parser.add_argument("--sweep", type=int, metavar="SEED", help="print random shapes instead")
    parser.add_argument("--tables", type=Path, help="fit the CSV files of this folder instead")
    arguments = parser.parse_args()
    if arguments.tables is not None:
        from accuracy import accuracy_table  # Only this needs scikit-learn and pandas.

        text = accuracy_table(arguments.programs, sorted(arguments.tables.glob("*.csv")))
        print(text)
        replace_section(DOCS / "performance.md", "tables", text)
        return
    on_gpu = arguments.backend == "cuda"
    if arguments.sweep is not None:
        if not on_gpu:
            parser.error("--sweep times PyTorch on a GPU; expected BACKEND=cuda")
        print(sweep_table(measure_sweep(arguments.programs, arguments.sweep)))
        return
    kept = arguments.programs / "report.json"
    if not arguments.reuse:
        kept.write_text(json.dumps((measure_gpu if on_gpu else measure_cpu)(arguments.programs)))
    results = json.loads(kept.read_text())
    text = (gpu_table if on_gpu else cpu_table)(results)
    print(text)
    replace_section(DOCS / "performance.md", arguments.backend, text)
    if on_gpu:
        from chart import draw  # Only this needs Matplotlib.

        draw(results, DOCS / "images/speed.svg")


if __name__ == "__main__":
    main()
