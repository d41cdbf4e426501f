"""A pickle holds the object's own file, which every later release opens."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias, TypeVar

FileName: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")


def to_bytes(save: Callable[[FileName], None]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pickled")
        save(file)
        return file.read_bytes()


def from_bytes(load: Callable[[FileName], T], contents: bytes) -> T:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pickled")
        file.write_bytes(contents)
        return load(file)
