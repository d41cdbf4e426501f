import importlib
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

# JAX would take most of the GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pytest_sessionstart():
    try:
        importlib.import_module("isokern").machine()
    except (ImportError, RuntimeError) as error:
        if "no GPU" in str(error) or "libcuda.so" in str(error):
            pytest.exit("skipped: no GPU", 0)
        raise


def on_cuda():
    return importlib.import_module("isokern").machine()["backend"] == "CUDA"


@dataclass
class Kind:
    """One framework's arrays on one device."""

    name: str
    make: Any
    to_numpy: Any

    def holds(self, array):
        example = self.make(np.zeros(1, np.float32))
        return type(array) is type(example) and str(array.device) == str(example.device)


def kind_named(name):
    package, _, device = name.partition("-")
    module = pytest.importorskip(package)
    if device == "cuda" and not on_cuda():
        pytest.skip("needs the CUDA backend")
    if package == "torch":
        return Kind(name, lambda a: module.tensor(a, device=device), lambda a: a.cpu().numpy())
    if package == "cupy":
        return Kind(name, module.array, module.asnumpy)
    if package == "jax":
        return Kind(name, lambda a: module.device_put(a, module.devices(device)[0]), np.asarray)
    return Kind(name, np.array, np.asarray)


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy-cuda", "jax-cpu", "jax-cuda"])
def kind(request):
    return kind_named(request.param)


@pytest.fixture(params=["torch-cuda", "cupy-cuda"])
def streamed_kind(request):
    return kind_named(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the isokern command in an empty folder, which is the test's too."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        words = [sys.executable, "-m", "isokern", *line.split(), "--json"]
        return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)

    return run


@pytest.fixture
def script():
    """Runs a program that must end well and without a word on standard error."""

    def run(text):
        words = [sys.executable, "-c", textwrap.dedent(text)]
        done = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    return run
