"""Arrays on a GPU are used where they lie, in the order of their streams."""

import importlib

import isokern
import numpy as np
import pytest

SIZE = 1 << 22


class Streams:
    def __init__(self, kind):
        self.is_torch = kind.name.startswith("torch")
        self.module = importlib.import_module(kind.name.partition("-")[0])
        self.matrix = kind.make(np.ones((4096, 4096), np.float32))
        self.module.matmul(self.matrix, self.matrix)
        self.wait_for_all()

    def new(self):
        cuda = self.module.cuda
        return cuda.Stream() if self.is_torch else cuda.Stream(non_blocking=True)

    def keep_busy(self, products):
        for _ in range(products):
            self.module.matmul(self.matrix, self.matrix)

    def is_done(self, stream):
        return stream.query() if self.is_torch else stream.done

    def wait_for_all(self):
        cuda = self.module.cuda
        (cuda if self.is_torch else cuda.Device()).synchronize()


def test_a_call_waits_for_the_callers_stream(streamed_kind):
    streams = Streams(streamed_kind)
    values = streamed_kind.make(np.zeros(SIZE, np.float32))
    values += 1
    assert float(isokern.sum(values) + 0) == SIZE
    with streams.new() as own:
        streams.keep_busy(30)
        values += 1
        assert not streams.is_done(own)
        assert float(isokern.sum(values) + 0) == 2 * SIZE


def test_a_call_waits_for_no_other_stream(streamed_kind):
    torch = pytest.importorskip("torch")
    image = streamed_kind.make(np.ones((256, 256), np.float32))
    index = isokern.VectorIndex(256)
    index.add(image)

    def calls():
        return isokern.sum(image), isokern.smooth(image), index.search(image, 3)

    calls(), calls(), calls()
    # One thread spins for about a second, which leaves room on the GPU.
    with torch.cuda.Stream() as other:
        torch.cuda._sleep(2 * 10**9)
    calls()
    assert not other.query()
    other.synchronize()


def test_a_call_waits_for_jax():
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "cpu" and isokern.machine()["backend"] != "CUDA":
        pytest.skip("JAX is on a GPU, and this build is not")
    side = 512 if jax.default_backend() == "cpu" else 4096
    ones = jax.numpy.ones((side, side))
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 30, lambda _, y: y @ x / side, x) + 1)
    for _ in range(2):
        assert float(isokern.sum(slow(ones)) + 0) == 2 * side**2
    # A result must outlast the queued work that reads it.
    late = jax.jit(lambda x, row: slow(x)[0] + row)(ones, isokern.gather(ones, [0]))
    isokern.gather(np.zeros((1, side), np.float32), [0])
    assert (late == 3).all()


def test_strided_arrays_are_not_copied(kind):
    if not kind.name.endswith("cuda") and isokern.machine()["backend"] == "CUDA":
        pytest.skip("host data is copied to the GPU")
    if kind.name.startswith("jax"):
        pytest.skip("JAX has no strided arrays")
    # A copy of all its 2**36 values would fill any memory.
    row = kind.make(np.ones((1, 1 << 16), np.float32))
    module = importlib.import_module(kind.name.partition("-")[0])
    huge = module.broadcast_to(row, (1 << 20, 1 << 16))
    assert float(isokern.sum(isokern.gather(huge, [5, 10**6]))) == 2 << 16
