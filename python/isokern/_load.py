from typing import Any

from . import _native
from ._network import Network
from ._pickling import FileName
from ._progress import Progress
from ._search import load_index


def load(file: FileName, *, progress: Progress = None) -> Any:
    """Opens what `save`, the isokern command or the C++ library saved.

    Returns a `VectorIndex`, a `GaussianIndex`, a `Classifier`, a `Regressor` or a `Network`.

    >>> isokern.VectorIndex(3).save("empty.index")
    >>> isokern.load("empty.index")
    VectorIndex(3, metric='l2', dtype='float32'), 0 items
    """
    # This raises FileNotFoundError and its kin.
    open(file, "rb").close()
    if _native.was_saved_as(file, "index"):
        return load_index(file, progress)
    if not _native.was_saved_as(file, "model"):
        raise OSError(f"{str(file)!r} is neither an index nor a model that isokern saved")
    model = _native.TableModel.load(file)
    if not model.schema()["inputs"]:
        return Network._load(file)
    from ._estimators import estimator_of

    return estimator_of(model)
