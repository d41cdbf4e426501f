from . import _native
from ._smooth import smoother_for


def machine() -> dict[str, str | int]:
    """Tells the `backend`, `device`, `threads` and `kokkos` version that calls run on.

    >>> isokern.machine()["backend"] in ("CUDA", "OpenMP", "Serial")
    True
    """
    return _native.machine()


def release_memory() -> None:
    """Frees the workspace that `smooth` and the layout calls keep for their next call."""
    smoother_for.cache_clear()
    _native.release_workspace()
