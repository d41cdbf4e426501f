import sys
from collections.abc import Callable
from typing import TypeAlias

#: True for a line on standard error, or what is to be told the fraction done.
Progress: TypeAlias = bool | Callable[[float], object] | None


def show(fraction: float) -> None:
    print(f"\r{fraction:4.0%}", end="\n" if fraction >= 1 else "", file=sys.stderr, flush=True)


def listener_for(progress: Progress) -> Callable[[float], object] | None:
    if isinstance(progress, bool):
        return show if progress else None
    return progress
