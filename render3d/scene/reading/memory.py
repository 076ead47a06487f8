"""What a dict scene may hold and a file cannot: arrays, Pillow images and trimesh objects."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from render3d.limits import MAX_MAGNITUDE
from render3d.scene.reading.scalars import Unreadable

IMAGE_KEYS = ("texture", "normal_map", "image")
# For each type of object, the keys whose arrays stay arrays, and the fewest rows and the columns of each.
ARRAY_KEYS = {
    "mesh": {"vertices": (3, 3), "normals": (1, 3), "uvs": (1, 2), "colors": (1, 4), "faces": (1, 3)},
    "points": {"positions": (1, 3), "colors": (1, 4), "values": (1, 1)},
}

if TYPE_CHECKING:
    _SystemPath = Path
else:
    _SystemPath = type(Path())  # before Python 3.12, Path itself cannot be subclassed


class InMemory(_SystemPath):
    """An image or a model in the place of its file. Its name is for messages, and is no file's."""

    value: Any


class Rows(np.ndarray[Any, Any]):
    """A checked array in the place of a list: float64 vectors, sRGB colours with alpha, or faces."""


def is_image(value: object) -> bool:
    pillow = sys.modules.get("PIL.Image")
    return isinstance(value, np.ndarray) or (pillow is not None and isinstance(value, pillow.Image))


def as_rows(array: NDArray[Any], key: str, fewest: int, columns: int) -> Rows | Unreadable | None:
    """A copy; None for an array that must go as a list, whose checks then name each fault's place."""
    if array.dtype.kind not in "iuf":
        return None
    if key == "colors":
        return _colors(array)
    if columns == 1 and array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or len(array) < fewest:
        return None
    if key == "faces":
        fits = (
            array.shape[1] >= columns and array.dtype.kind != "f" and 0 <= array.min() <= array.max() < 2**31
        )
        return np.array(array, np.intp).view(Rows) if fits else None
    fits = (
        array.shape[1] == columns
        and -MAX_MAGNITUDE <= float(array.min()) <= float(array.max()) <= MAX_MAGNITUDE
    )
    return np.array(array, np.float64).view(Rows) if fits else None


def _colors(array: NDArray[Any]) -> Rows | Unreadable:
    if array.ndim != 2 or array.shape[1] not in (3, 4) or not len(array):
        return Unreadable(f"an array of colours has the shape (n, 3) or (n, 4), not {array.shape}")
    white = 1 if array.dtype.kind == "f" else 255
    if not -1e-4 <= array.min() <= array.max() <= white + 1e-4:
        span = f"{array.min():g} to {array.max():g}"
        return Unreadable(f"colours are floats from 0 to 1 or whole numbers from 0 to 255, not {span}")
    colors = np.ones((len(array), 4))
    colors[:, : array.shape[1]] = np.clip(array / white, 0, 1)
    return colors.view(Rows)
