"""Trains many dense networks at once."""

import operator
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import dtype_of, export, read
from ._frameworks import FLOAT32, FLOAT64, Array, DType, framework_of
from ._pickling import FileName, from_bytes, to_bytes
from ._progress import Progress, listener_for

Activation = Literal["relu", "silu", "tanh", "sigmoid", "linear"]


@dataclass(frozen=True)
class NetworkSetup:
    """One of the networks that a `Trainer` trains."""

    #: The inputs, each hidden layer and the outputs.
    widths: Sequence[int]
    activation: Activation = "relu"
    #: All networks share it. "cross_entropy" takes targets that number the classes from 0.
    loss: Literal["squared_error", "cross_entropy", "sigmoid_squared_error"] = "squared_error"
    seed: int = 0
    #: The numbers of the rows that it is validated with, and does not train on.
    held_out: Sequence[int] | NDArray[Any] = ()
    #: AdamW's greatest rate, and the share of that by which weights shrink in each update.
    rate: float = 0.01
    decay: float = 0
    dropout: float = 0
    #: The layers that are gated, from 1, and the hidden layers of the network that gives the gates.
    gated: Sequence[int] = ()
    space_hidden: Sequence[int] = ()


class Status(NamedTuple):
    """How far a network has come. Errors are the least so far, and infinite if there is none.

    They are root mean squares in scaled units, or mean cross-entropies.
    """

    error: float
    validation_error: float
    epochs: int
    best_epoch: int
    stop: Literal["not_yet", "goal", "patience", "finished"]
    has_diverged: bool


class Network:
    """A trained network, or the mean of several. `Trainer.network` and `isokern.load` make one."""

    def __init__(self, network: "_native.Network32", dtype: DType) -> None:
        self._network = network
        self._dtype = dtype

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (Network._load, to_bytes(self.save))

    def predict(self, inputs: Array) -> Array:
        """Rows × outputs, in the targets' units or as probabilities. NaN is a missing input."""
        rows = read("inputs", inputs, (2,), "biuf", self._dtype, masked_as=np.nan)
        framework = framework_of(inputs)
        outputs = framework.empty((len(rows), self._network.outputs()), self._dtype)
        self._network.predict(*export(rows, outputs))
        return framework.give(outputs)

    def save(self, file: FileName) -> None:
        """Replaces `file` in one step."""
        self._network.save(os.fspath(file))

    @staticmethod
    def _load(file: FileName) -> "Network":
        if _native.model_holds_doubles(file):
            return Network(_native.Network64.load(file), FLOAT64)
        return Network(_native.Network32.load(file), FLOAT32)


def fields_of(setup: NetworkSetup) -> dict[str, Any]:
    held_out = read("held_out", setup.held_out, (1,), "iu")
    return vars(setup) | {"held_out": [int(row) for row in held_out.tolist()]}


class Trainer:
    """Trains all its networks together, on a scaled copy of the data.

    It works in float64 if the inputs or targets have that type, and else in float32, which is faster.

    Args:
        inputs: rows × inputs, in which NaN is missing.
        targets: one for each row, or rows × outputs.
        row_weights: by which the rows count in the loss.
        optimizer: "adaptive_steps" is Multiple Back-Propagation, for sigmoids on full batches.
        batch: the rows of an update; 0 for all.
        schedule_epochs: over so many the rate rises and falls to 0; with 0 it stays.
        patience: a network stops after so many epochs without a better validation error.
        scale: whether to scale inputs and targets by their ranges.
        bfloat16: whether tensor cores may round products, which gives up equal bits.

    >>> x = np.random.default_rng(0).uniform(-1, 1, (200, 2)).astype(np.float32)
    >>> setups = [
    ...     isokern.NetworkSetup([2, 16, 1], rate=rate, held_out=range(40))
    ...     for rate in (1e-5, 0.03)
    ... ]
    >>> trainer = isokern.Trainer(x, x[:, 0] * x[:, 1], setups, batch=32)
    >>> statuses = trainer.train(30)
    >>> trainer.best()
    1
    >>> trainer.network().predict(x).shape
    (200, 1)
    """

    def __init__(
        self,
        inputs: Array,
        targets: Array,
        networks: Iterable[NetworkSetup],
        *,
        row_weights: Array = None,
        optimizer: Literal["adamw", "adaptive_steps"] = "adamw",
        batch: int = 128,
        schedule_epochs: int = 0,
        patience: int = 1000,
        scale: bool = True,
        bfloat16: bool = False,
    ) -> None:
        given = read("inputs", inputs, (2,), "biuf", masked_as=0)
        wanted = read("targets", targets, (1, 2), "biuf")
        self._dtype = FLOAT64 if FLOAT64 in (dtype_of(given), dtype_of(wanted)) else FLOAT32
        arrays = [
            read("inputs", inputs, dtype=self._dtype, masked_as=np.nan),
            read("targets", wanted, dtype=self._dtype),
        ]
        if row_weights is not None:
            arrays.append(read("row_weights", row_weights, (1,), "biuf", self._dtype))
        options = {
            "optimizer": optimizer,
            "batch": batch,
            "schedule_epochs": schedule_epochs,
            "patience": patience,
            "scale": scale,
            "bfloat16": bfloat16,
        }
        setups = [fields_of(setup) for setup in networks]
        self._size = len(setups)
        kind = _native.Trainer64 if self._dtype == FLOAT64 else _native.Trainer32
        self._trainer = kind(export(*arrays), setups, options)

    def __len__(self) -> int:
        return self._size

    def train(
        self, epochs: int, *, goal: float | None = None, progress: Progress = None
    ) -> list[Status]:
        """Runs at most so many more epochs. A network stops once its error is `goal` or less.

        After Ctrl-C, the work is kept and training can go on.
        """
        self._trainer.train(operator.index(epochs), goal, listener_for(progress))
        return self.statuses()

    def statuses(self) -> list[Status]:
        return [Status(*fields) for fields in self._trainer.statuses()]

    def best(self) -> int:
        """The place of the network with the least validation error, or without one, error."""
        return self._trainer.best()

    def history(self, which: int = 0) -> NDArray[np.float64]:
        """Epochs × 2: the training and the validation error."""
        return self._trainer.history(self._place(which)).reshape(-1, 2)

    def network(self, which: int | Iterable[int] | None = None) -> Network:
        """One network with its best weights, or the mean of several; by default the best one."""
        chosen = self.best() if which is None else which
        members = list(chosen) if isinstance(chosen, Iterable) else [chosen]
        if not members:
            raise ValueError("which is empty; expected at least one network")
        return Network(self._trainer.network([*map(self._place, members)]), self._dtype)

    def _place(self, which: int) -> int:
        return range(len(self))[operator.index(which)]
