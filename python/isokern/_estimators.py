"""The ensemble for tables, as scikit-learn's estimators."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import check_shape, mask_of
from ._network import Activation
from ._pickling import FileName, from_bytes, to_bytes
from ._progress import Progress, listener_for
from ._sklearn import (
    BaseEstimator,
    ClassifierMixin,
    DataConversionWarning,
    NotFittedError,
    RegressorMixin,
)
from ._tables import (
    Column,
    Table,
    feature_columns,
    inputs_of,
    numbers_in,
    on_host,
    schema_for,
    spelling_of,
)

PerMember = float | Sequence[float] | None
LEAST_ROWS = 10


def checked_targets(given: Any, rows: int) -> Column:
    if given is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    targets: Column = on_host(given)
    if isinstance(given, list | tuple) and targets.dtype.kind == "U":
        # NumPy has made text of any NaN or number.
        targets = np.array(given, object)
    if targets.shape == (rows, 1):
        message = "A column-vector y was passed when a 1d array was expected"
        warnings.warn(message, DataConversionWarning, stacklevel=3)
        targets = targets[:, 0]
    check_shape("y", targets, (rows,))
    if targets.dtype.kind == "c":
        raise ValueError("Complex data not supported, as in y")
    if targets.dtype.kind == "f" and np.isinf(targets).any():
        raise ValueError("y contains infinity; expected a finite target in each row")
    is_blank = (not spelling_of(value) for value in set(targets.tolist()))
    if mask_of(given) is not None or (
        any(is_blank) if targets.dtype.kind in "OSU" else np.isnan(targets).any()
    ):
        raise ValueError("y contains NaN or another missing value; expected a target in each row")
    return targets


def checked_weights(given: Any, rows: int) -> Column:
    if given is None:
        return np.empty(0)
    weights = numbers_in(on_host(given), "sample_weight")
    check_shape("sample_weight", weights, (rows,))
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample_weight must be finite and not negative, and not all weights zero")
    return weights


class Ensemble(BaseEstimator):  # type: ignore[misc]
    """The mean of several networks, each validated on rows of its own. None suits the table."""

    def __init__(
        self,
        *,
        hidden: Sequence[int] = (128, 128, 128),
        activation: Activation = "relu",
        networks: int = 5,
        validation: float | None = None,
        rate: PerMember = None,
        decay: PerMember = None,
        dropout: PerMember = None,
        batch: int | None = None,
        updates: int | None = None,
        bfloat16: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.networks = networks
        self.validation = validation
        self.rate = rate
        self.decay = decay
        self.dropout = dropout
        self.batch = batch
        self.updates = updates
        self.bfloat16 = bfloat16
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, progress: Progress = None) -> Self:
        """Fits afresh to a frame or an array, which may hold text and missing values."""
        table = Table(X)
        rows, columns = table.shape
        if columns == 0:
            shape = f"0 feature(s) (shape={table.shape})"
            raise ValueError(f"X has {shape} while a minimum of 1 is required.")
        if rows < LEAST_ROWS:
            raise ValueError(f"X has {rows} samples; expected {LEAST_ROWS} or more for an ensemble")
        weights = checked_weights(sample_weight, rows)
        targets, classes = self._encoded(checked_targets(y, rows))
        name = getattr(y, "name", None)
        labels = [spelling_of(label) for label in classes.tolist()]
        schema = schema_for(table, name if isinstance(name, str) else "target", labels)
        inputs = inputs_of(table, schema, type(self).__name__)
        model, loss, has_diverged = _native.TableModel.fit(
            inputs, targets, weights, schema, self._options(classes), listener_for(progress)
        )
        if has_diverged:
            warnings.warn("training diverged; try a lower rate", RuntimeWarning, stacklevel=2)
        self._adopt(model, classes)
        self.validation_loss_ = loss
        return self

    def save(self, file: FileName) -> None:
        """Replaces `file` in one step. `isokern.load` and the isokern command open it."""
        self._fitted().save(os.fspath(file))

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_model" in state:
            state["_model"] = to_bytes(self.save)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_model" in state:
            state = state | {"_model": from_bytes(_native.TableModel.load, state["_model"])}
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _encoded(self, targets: Column) -> tuple[Column, Column]:
        """The targets as numbers, and the classes that those stand for."""
        return numbers_in(targets, "y"), np.empty(0)

    def _options(self, classes: Column) -> dict[str, Any]:
        options: dict[str, Any] = self.get_params()
        for name in ("rate", "decay", "dropout", "hidden"):
            if options[name] is not None:
                options[name] = np.atleast_1d(options[name]).tolist()
        if isinstance(self.random_state, np.random.RandomState):
            options["random_state"] = self.random_state.randint(2**31)
        return options

    def _adopt(self, model: _native.TableModel, classes: Column) -> None:
        schema = model.schema()
        features = feature_columns(schema)
        self._model = model
        self.n_features_in_ = len(features)
        if schema["names"]:
            self.feature_names_in_ = np.array([schema["names"][n] for n in features], object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _fitted(self) -> _native.TableModel:
        if not hasattr(self, "_model"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")
        return self._model

    def _predicted(self, given: Any, wants_probabilities: bool = False) -> NDArray[np.float64]:
        model = self._fitted()
        inputs = inputs_of(Table(given), model.schema(), type(self).__name__)
        found, surprises = model.predict(inputs, wants_probabilities)
        for surprise in surprises:
            warnings.warn(surprise, stacklevel=3)
        return found


class Regressor(RegressorMixin, Ensemble):  # type: ignore[misc]
    """Predicts a number from a table, with the arguments and attributes of a `Classifier`.

    `validation_loss_` is a root mean square error.

    >>> x = np.linspace(0, 1, 100)[:, None]
    >>> model = isokern.Regressor(hidden=[16]).fit(x, 3 * x[:, 0])
    >>> model.predict([[0.5]]).round(1)
    array([1.5])
    """

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self._predicted(X)


class Classifier(ClassifierMixin, Ensemble):  # type: ignore[misc]
    """Tells classes apart in a table, which may hold text, categories and missing values.

    It is the mean of several networks. A setting of None suits itself to the table.

    Args:
        hidden, activation: each network's hidden layers.
        networks, validation: how many there are, and the share of rows that each holds out.
        rate, decay, dropout: AdamW's settings. The networks take those of a list in turn.
        batch, updates: the rows of an update, and the updates in all.
        bfloat16: whether tensor cores may round products, which gives up equal bits.
        random_state: the seed. None is 0.
        class_weight: "balanced", or a weight for some classes.

    Attributes:
        classes_, n_features_in_, feature_names_in_: as in scikit-learn.
        validation_loss_: the log loss, with each row predicted by the networks that held it out.

    >>> birds = [[9 + n, "brown"] for n in range(10)] + [[50 + n, "black"] for n in range(10)]
    >>> model = isokern.Classifier(hidden=[16]).fit(birds, ["wren"] * 10 + ["crow"] * 10)
    >>> model.predict([[52, "black"]]).tolist()
    ['crow']
    """

    def __init__(
        self,
        *,
        hidden: Sequence[int] = (128, 128, 128),
        activation: Activation = "relu",
        networks: int = 5,
        validation: float | None = None,
        rate: PerMember = None,
        decay: PerMember = None,
        dropout: PerMember = None,
        batch: int | None = None,
        updates: int | None = None,
        bfloat16: bool = False,
        random_state: Any = 0,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
    ) -> None:
        super().__init__(
            hidden=hidden,
            activation=activation,
            networks=networks,
            validation=validation,
            rate=rate,
            decay=decay,
            dropout=dropout,
            batch=batch,
            updates=updates,
            bfloat16=bfloat16,
            random_state=random_state,
        )
        self.class_weight = class_weight

    def predict(self, X: Any) -> NDArray[Any]:
        places = self._predicted(X).astype(np.intp)
        return self._labels[places]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`."""
        found = self._predicted(X, wants_probabilities=True).reshape(-1, len(self._labels))
        # In float64 they should add up to 1 as closely as scikit-learn expects.
        found /= found.sum(axis=1, keepdims=True)
        return found[:, np.argsort(self._labels)]

    def _encoded(self, targets: Column) -> tuple[Column, Column]:
        if targets.dtype.kind == "O" and len({isinstance(label, str) for label in targets}) > 1:
            raise ValueError("y mixes text with other labels; expected one kind")
        classes, places = np.unique(targets, return_inverse=True)
        if any(isinstance(label, float) and not label.is_integer() for label in classes.tolist()):
            raise ValueError(
                "Unknown label type: y is continuous; expected classes, or a Regressor"
            )
        if len(classes) < 2:
            raise ValueError("y has only one class; expected two or more")
        if len({spelling_of(label) for label in classes.tolist()}) < len(classes):
            raise ValueError("y has labels that differ only in outer spaces or Unicode form")
        return places.astype(np.float64), classes

    def _options(self, classes: Column) -> dict[str, Any]:
        options, weights = super()._options(classes), self.class_weight
        if isinstance(weights, Mapping):
            if unknown := set(weights) - set(classes.tolist()):
                raise ValueError(f"class_weight has {unknown}, which y lacks")
            return options | {"class_weight": [weights.get(c, 1) for c in classes.tolist()]}
        if weights not in (None, "balanced"):
            raise ValueError(f"class_weight is {weights!r}; expected 'balanced' or a dict")
        return options | {"class_weight": None, "is_balanced": weights == "balanced"}

    def _adopt(self, model: _native.TableModel, classes: Column) -> None:
        super()._adopt(model, classes)
        # A file's labels may be in another order than scikit-learn's.
        self._labels = classes
        self.classes_ = np.sort(classes)


def classes_spelled(labels: list[str]) -> Column:
    """A file has its labels as text. They come back as booleans or numbers if all of them are."""
    if sorted(label.lower() for label in labels) == ["false", "true"]:
        return np.array([label.lower() == "true" for label in labels])
    for kind in (int, float):
        try:
            values = [kind(label) for label in labels]
        except ValueError:
            continue
        if [str(value) for value in values] == labels and all(map(math.isfinite, values)):
            return np.array(values)
    return np.array(labels)


def estimator_of(model: _native.TableModel) -> Ensemble:
    labels = model.schema()["labels"]
    estimator = (Classifier if labels else Regressor)(**model.shape())
    estimator._adopt(model, classes_spelled(labels))
    return estimator
