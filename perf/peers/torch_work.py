"""What torch_peer.py times."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

Kernel = Callable[..., Any]


@dataclass
class Work:
    """A run calls the kernel once with each of the argument lists, and has so many epochs."""

    kernel: Kernel
    calls: list[tuple[Any, ...]]
    epochs: int = 1
    compiles: bool = True


def once(kernel: Kernel, *arguments: Any) -> Work:
    return Work(kernel, [arguments])


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)
