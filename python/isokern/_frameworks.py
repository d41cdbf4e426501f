"""What differs between the arrays of NumPy, PyTorch, CuPy and JAX.

Within the package, every array on the host is NumPy's, and one on a GPU is its framework's.
"""

import functools
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _native

Array: TypeAlias = Any
DType: TypeAlias = np.dtype[Any]

FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)
INT64 = np.dtype(np.int64)
BOOL = np.dtype(np.bool_)


class NumPy:
    """Also lists, buffers, frames and all else that NumPy reads."""

    is_on_gpu = False

    def take(self, value: Any) -> Array:
        """The caller's value as the package's array, without a copy."""
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return np.from_dlpack(value)
        return np.asarray(list(value) if isinstance(value, set) else value)

    def give(self, array: Array) -> Any:
        """What `empty` made, as the caller's kind."""
        return array if array.ndim else array[()]

    def empty(self, shape: Sequence[int], dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def from_host(self, array: Array) -> Any:
        return self.give(array)

    def to_host(self, array: Array) -> Array:
        return array

    def dtype(self, array: Array) -> DType:
        found: DType = array.dtype
        return found

    def copy(self, array: Array, dtype: DType) -> Array:
        return np.array(array, dtype, order="C")

    def is_usable(self, array: Array) -> bool:
        """Whether the backend can take it as it lies."""
        flags = array.flags
        if flags.c_contiguous or _native.is_gpu:
            return bool(flags.aligned and flags.c_contiguous)
        return flags.aligned and all(s >= 0 and s % array.itemsize == 0 for s in array.strides)

    def is_writable(self, value: Any) -> bool:
        return isinstance(value, np.ndarray) and value.flags.writeable

    def export(self, array: Array) -> Any:
        """What the bindings take. They will wait for the work that the array is waiting for."""
        return array


class CuPy(NumPy):
    is_on_gpu = True

    def take(self, value: Any) -> Array:
        return value

    def give(self, array: Array) -> Any:
        return array

    def empty(self, shape: Sequence[int], dtype: DType) -> Array:
        return sys.modules["cupy"].empty(shape, dtype)

    def from_host(self, array: Array) -> Any:
        return sys.modules["cupy"].asarray(array)

    def to_host(self, array: Array) -> Array:
        return array.get()

    def copy(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype, order="C")

    def is_usable(self, array: Array) -> bool:
        return all(stride >= 0 for stride in array.strides)

    def is_writable(self, value: Any) -> bool:
        return True

    def export(self, array: Array) -> Any:
        return array.__dlpack__(stream=_native.stream())


class TorchOnHost(NumPy):
    def take(self, value: Any) -> Array:
        if value.dtype == sys.modules["torch"].bfloat16:
            value = value.float()
        if value.device.type != "cpu":
            raise ValueError(f"a tensor is on {value.device}; expected the CPU or a CUDA device")
        return value.numpy(force=True)

    def give(self, array: Array) -> Any:
        return sys.modules["torch"].from_numpy(array)

    def is_writable(self, value: Any) -> bool:
        is_copied = value.dtype == sys.modules["torch"].bfloat16
        return not (is_copied or value.requires_grad or value.is_conj() or value.is_neg())


@functools.cache
def torch_type(dtype: DType) -> Any:
    return getattr(sys.modules["torch"], dtype.name)


@functools.cache
def numpy_type(dtype: Any) -> DType:
    return np.dtype(str(dtype).removeprefix("torch."))


class TorchOnGpu(TorchOnHost):
    is_on_gpu = True

    def __init__(self, number: int) -> None:
        self.torch = sys.modules["torch"]
        self.number = number
        self.device = self.torch.device("cuda", number)

    def take(self, value: Any) -> Array:
        if value.requires_grad:
            value = value.detach()
        if value.is_conj() or value.is_neg():
            return value.resolve_conj().resolve_neg()
        return value.float() if value.dtype == self.torch.bfloat16 else value

    def give(self, array: Array) -> Any:
        return array

    def empty(self, shape: Sequence[int], dtype: DType) -> Array:
        return self.torch.empty(shape, dtype=torch_type(dtype), device=self.device)

    def from_host(self, array: Array) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def to_host(self, array: Array) -> Array:
        return array.numpy(force=True)

    def dtype(self, array: Array) -> DType:
        return numpy_type(array.dtype)

    def copy(self, array: Array, dtype: DType) -> Array:
        return array.to(torch_type(dtype), copy=True)

    def is_usable(self, array: Array) -> bool:
        return True

    def export(self, array: Array) -> Any:
        # Its __dlpack__ would order the streams anew for each tensor, at many times the cost.
        return self.torch.utils.dlpack.to_dlpack(array)

    def order_stream(self) -> None:
        _native.follow(self.torch.cuda.current_stream(self.number).cuda_stream)


class JaxOnHost(NumPy):
    def give(self, array: Array) -> Any:
        jax = sys.modules["jax"]
        # By default JAX would cut ids and doubles to 32 bits.
        with jax.enable_x64(True):
            return jax.numpy.from_dlpack(array)

    def is_writable(self, value: Any) -> bool:
        return False


class JaxOnGpu(JaxOnHost):
    is_on_gpu = True

    def take(self, value: Any) -> Array:
        return value

    def give(self, array: Array) -> Any:
        # JAX lets go of borrowed memory while work on it is still queued, so it gets its own.
        jax = sys.modules["jax"]
        with jax.enable_x64(True):
            borrowed = jax.numpy.from_dlpack(array)
            return jax.numpy.array(borrowed, copy=True).block_until_ready()

    def empty(self, shape: Sequence[int], dtype: DType) -> Array:
        return _native.new_array(shape, dtype.kind, dtype.itemsize)

    def from_host(self, array: Array) -> Any:
        jax = sys.modules["jax"]
        with jax.enable_x64(True):
            return jax.device_put(array)

    def to_host(self, array: Array) -> Array:
        return np.asarray(array)

    def copy(self, array: Array, dtype: DType) -> Array:
        with sys.modules["jax"].enable_x64(True):
            return array.astype(dtype)

    def is_usable(self, array: Array) -> bool:
        return True

    def export(self, array: Array) -> Any:
        return array.__dlpack__(stream=_native.stream())


NUMPY = NumPy()
CUPY = CuPy()
TORCH_ON_HOST = TorchOnHost()
JAX_ON_HOST = JaxOnHost()
JAX_ON_GPU = JaxOnGpu()
torch_on_gpu = functools.cache(TorchOnGpu)


@functools.cache
def package_of(kind: type) -> str:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return next((name for name in ("torch", "cupy", "jax", "jaxlib") if name in packages), "numpy")


def framework_of(value: Any) -> NumPy:
    package = package_of(value.__class__)
    if package == "numpy":
        return NUMPY
    if package == "torch":
        return torch_on_gpu(value.get_device()) if value.is_cuda else TORCH_ON_HOST
    if package == "cupy":
        return CUPY
    return JAX_ON_HOST if next(iter(value.devices())).platform == "cpu" else JAX_ON_GPU
