"""The examples in the docstrings and in the manual."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import isokern
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def test_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [f"isokern.{module.name}" for module in pkgutil.iter_modules(isokern.__path__)]
    results = [
        doctest.testmod(importlib.import_module(name), globs={"isokern": isokern, "np": np})
        for name in ["isokern", *names]
    ]
    assert sum(result.failed for result in results) == 0 < sum(r.attempted for r in results)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_manual(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})  # noqa: S102


def test_the_versions_agree():
    assert f'\nversion = "{isokern.__version__}"\n' in (ROOT / "pyproject.toml").read_text()
