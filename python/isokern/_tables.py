"""From frames and arrays, with text and missing values, to the numbers that a model takes."""

import contextlib
import datetime
import numbers
import sys
import unicodedata
import warnings
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import mask_of
from ._frameworks import framework_of

Column = NDArray[Any]
# The fields of the C++ library's io::Schema.
Schema = dict[str, Any]


def on_host(value: Any) -> Any:
    framework = framework_of(value)
    return framework.to_host(framework.take(value))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    # Only NaN and NaT differ from themselves.
    return value is None or (pandas is not None and value is pandas.NA) or bool(value != value)  # noqa: PLR0124


def spelling_of(value: Any) -> str:
    """As a CSV file would have it, and empty if it is missing."""
    if is_missing(value):
        return ""
    text = value.decode() if isinstance(value, bytes) else str(value)
    return unicodedata.normalize("NFC", text.strip())


def number_of(value: Any) -> Any:
    if is_missing(value) or (isinstance(value, str) and not value.strip()):
        return np.nan
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=value.tzinfo or datetime.UTC).timestamp()
    if isinstance(value, datetime.date):
        return number_of(datetime.datetime.combine(value, datetime.time()))
    return value


def numbers_in(column: Column, name: str) -> Column:
    """Times count in seconds."""
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, as in {name}")
    if column.dtype.kind == "M":
        column = column - np.datetime64(0, "s")
    if column.dtype.kind == "m":
        return np.asarray(column / np.timedelta64(1, "s"))
    try:
        if column.dtype.kind in "OU":
            return np.array([float(number_of(value)) for value in column.tolist()])
        return column.astype(np.float64)
    except ValueError as error:
        raise ValueError(f"{name} holds text; expected numbers ({error})") from None
    except TypeError as error:
        raise TypeError(f"{name} holds neither numbers nor text ({error})") from None


def with_missing(given: Any, array: Column) -> Column:
    """The array, with NaN or None where `given` is masked."""
    if (mask := mask_of(given)) is None:
        return array
    return np.where(mask, np.nan if array.dtype.kind in "biuf" else np.array(None), array)


class Table:
    """The columns of a frame, or of anything with two axes."""

    def __init__(self, given: Any) -> None:
        if type(given).__module__.startswith("scipy.sparse"):
            raise TypeError("X is sparse; expected dense data, as from X.toarray()")
        fields = given.dtype.names if isinstance(given, np.ndarray) else None
        labels = list(fields or getattr(given, "columns", ()))
        has_names = any(isinstance(label, str) for label in labels)
        self.names = [spelling_of(label) for label in labels] if has_names else []
        if len(set(self.names or labels)) < len(labels):
            raise ValueError("X has two columns of one name; expected each to have its own")
        if labels:
            self._series = [given[label] for label in labels]
            self.shape = (len(given), len(labels))
            return
        # NumPy would make text of all numbers in a list that has some.
        array = np.array(given, object) if isinstance(given, list | tuple) else on_host(given)
        if array.ndim != 2:
            raise ValueError(
                f"X has the shape {array.shape}; expected rows and columns. Reshape your data "
                "with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if it is one row"
            )
        self._series = list(with_missing(given, array).T)
        self.shape = array.shape

    def describe(self, place: int) -> str:
        return f"column {self.names[place]!r}" if self.names else f"column {place}"

    def values(self, place: int) -> Column:
        series = self._series[place]
        if getattr(series.dtype, "tz", None) is not None:
            series = series.dt.tz_convert(None)
        return with_missing(series, np.asarray(series))

    def is_text(self, place: int) -> bool:
        if str(self._series[place].dtype).lower().startswith("categor"):
            return True
        values = self.values(place)
        if values.dtype.kind not in "OSU":
            return False
        if all(isinstance(value, numbers.Number) or is_missing(value) for value in values):
            return False
        # In an array of strings, a number has no other way to be written.
        if isinstance(self._series[place], np.ndarray) and values.dtype.kind != "O":
            try:
                values.astype(np.float64)
            except ValueError:
                return True
            return False
        return any(isinstance(value, str | bytes) for value in values)

    def spellings(self, place: int) -> tuple[list[Any], dict[Any, str]]:
        """The column's values, and the spelling of each different one."""
        series = self._series[place]
        # Through NumPy, whole numbers would turn to floats where one is missing.
        values = series.tolist() if hasattr(series, "tolist") else list(series)
        return values, {value: spelling_of(value) for value in set(values)}


def schema_for(table: Table, target: str, labels: list[str]) -> Schema:
    """The target counts as a further, last column."""
    inputs, categories = [], []
    for place in range(table.shape[1]):
        found: list[str] = []
        if table.is_text(place):
            values, spellings = table.spellings(place)
            rows = Counter(map(spellings.__getitem__, values))
            del rows[""]
            found = _native.categories_among(list(rows), rows.total())
            if rows and not found:
                message = f"{table.describe(place)} is left out: nearly every row has its own text"
                warnings.warn(message, stacklevel=4)
                continue
        inputs.append(place)
        categories.append(found)
    if not inputs:
        raise ValueError("X has no column to learn from; expected numbers or repeated text")
    while target in table.names:
        target += "_"
    return {
        "columns": table.shape[1] + 1,
        "names": [*table.names, target] if table.names else [],
        "inputs": inputs,
        "target": table.shape[1],
        "labels": labels,
        "categories": categories if any(categories) else [],
    }


def feature_columns(schema: Schema) -> list[int]:
    """Those of the training table that X stands for."""
    others = (schema["target"], schema.get("weight"))
    return [column for column in range(schema["columns"]) if column not in others]


def places_in(table: Table, schema: Schema, estimator: str) -> list[int]:
    """Where the table has the inputs: by name if both sides have names, and else by place."""
    if table.names and schema["names"]:
        wanted = [schema["names"][column] for column in schema["inputs"]]
        places = {name: place for place, name in enumerate(table.names)}
        if lacking := [name for name in wanted if name not in places]:
            raise ValueError(f"X lacks the columns {lacking}, which the model was fitted to")
        return [places[name] for name in wanted]
    features = {column: place for place, column in enumerate(feature_columns(schema))}
    if table.shape[1] != len(features):
        raise ValueError(
            f"X has {table.shape[1]} features, but {estimator} is expecting {len(features)} "
            "features as input"
        )
    return [features[column] for column in schema["inputs"]]


def codes_of(categories: list[str]) -> dict[Any, float]:
    """By spelling, and by value too: a category such as "01" or "1.0" may come as the number 1."""
    codes: dict[Any, float] = {"": np.nan}
    for code, name in enumerate(categories):
        codes[name] = code
        with contextlib.suppress(ValueError):
            codes[float(name)] = -1 if float(name) in codes else code
    return codes


def inputs_of(table: Table, schema: Schema, estimator: str) -> NDArray[np.float64]:
    """A text becomes its place among its column's categories, or -1 if it is none of them."""
    places = places_in(table, schema, estimator)
    inputs = np.empty((table.shape[0], len(places)))
    for n, place in enumerate(places):
        if categories := schema["categories"] and schema["categories"][n]:
            known = codes_of(categories)
            values, spellings = table.spellings(place)
            codes = {v: known.get(text, known.get(v, -1)) for v, text in spellings.items()}
            inputs[:, n] = [codes[value] for value in values]
        else:
            inputs[:, n] = numbers_in(table.values(place), table.describe(place))
    if np.isinf(inputs).any():
        row, n = np.argwhere(np.isinf(inputs))[0]
        raise ValueError(f"{table.describe(places[n])} has infinity in row {row}; expected none")
    return inputs
