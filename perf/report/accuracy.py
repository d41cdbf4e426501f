"""Sets the loss of `isokern train`, with no flag, against that of default boosted trees.

Row i is held out when i % 5 is 0. A table under 1,500 rows pools all five such folds. The target
is the column named y, or else the last.
"""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from tables import figure, table

FOLDS = 5
POOLED_BELOW = 1500
# The program would take these few whole numbers for classes.
REGRESSED = {"winequality"}


class Losses(NamedTuple):
    """The log loss, or the root mean square error."""

    rows: int
    trees: float
    ours: float


def run_json(*command: str | Path) -> Any:
    output = subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output)


def loss_of_trees(frame: pd.DataFrame, held_out: Any, classifies: bool) -> float:
    """The mean log loss or squared error. The target is the last column."""
    inputs, targets = frame.iloc[:, :-1], frame.iloc[:, -1]
    texts = inputs.select_dtypes(exclude=["number", "bool"]).columns
    inputs = inputs.astype(dict.fromkeys(texts, "category"))
    kind = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
    trees = kind(random_state=0).fit(inputs[~held_out], targets[~held_out])
    truth = targets[held_out].to_numpy()
    if not classifies:
        return float(np.mean((trees.predict(inputs[held_out]) - truth) ** 2))
    is_true = truth[:, None] == trees.classes_
    return float(-np.mean(np.log(trees.predict_proba(inputs[held_out])[is_true])))


def losses_on(program: Path, file: Path, flags: Sequence[str] = ()) -> Losses:
    frame = pd.read_csv(file)
    if "y" in frame:
        frame["y"] = frame.pop("y")
    task = ["--task", "regress"] if file.stem in REGRESSED else []
    trees, ours, sizes = [], [], []
    for fold in range(FOLDS if len(frame) < POOLED_BELOW else 1):
        held_out = np.arange(len(frame)) % FOLDS == fold
        with tempfile.TemporaryDirectory() as name:
            training, test, model = (Path(name, part) for part in ("a.csv", "b.csv", "model"))
            frame[~held_out].to_csv(training, index=False)
            frame[held_out].to_csv(test, index=False)
            report = run_json(program, "train", training, model, "--test", test, *task, *flags)
        power = 1 if report["task"] == "classify" else 2
        ours.append(report["test"]["loss"] ** power)
        trees.append(loss_of_trees(frame, held_out, power == 1))
        sizes.append(held_out.sum())
    pooled = (float(np.average(losses, weights=sizes) ** (1 / power)) for losses in (trees, ours))
    return Losses(len(frame), *pooled)


def accuracy_table(programs: Path, files: list[Path]) -> str:
    found = {file.stem: losses_on(programs / "isokern", file) for file in files}
    ratios = {name: losses.ours / losses.trees for name, losses in found.items()}
    rows = [
        [name, str(size), figure(trees), figure(ours), figure(ratios[name], ratios[name] > 1)]
        for name, (size, trees, ours) in found.items()
    ]
    heading = ["Table", "Rows", "Boosted trees", "isokern", "Ratio"]
    mean = figure(geometric_mean(ratios.values()))
    return f"{table(heading, rows)}\n\nThe geometric mean of the ratios is {mean}."
