"""How large a model may be, and the checks that keep bad numbers from the rasterizers."""

import numpy as np

from render3d.numeric.arrays import Floats, Ints

MAX_FILE_BYTES = 2**31
MAX_HEADER_BYTES = 2**20
MAX_NAME_LENGTH = 4096
MAX_ELEMENTS = 30_000_000  # triangles, line segments and points, once every copy is counted
MAX_PARTS = 1_000_000  # placed primitives, once every copy is counted
MAX_JSON_OBJECTS = 2_000_000
MAX_NODES = MAX_PRIMITIVES = MAX_CHANNELS = 200_000
MAX_NUMBERS = 500_000_000  # in all of a glTF file's accessors
MAX_ANIMATION_NUMBERS = 50_000_000
MAX_JOINT_SETS = 8
MAX_POLYGON_CORNERS = 50_000
MAX_IMAGE_BYTES = 2**30  # of all the images in a glTF file's buffers
MAX_TEXTURE_PIXELS = 2**29  # of the textures of all a scene's models together
MAX_MAGNITUDE = 1e18  # the product of two such numbers still fits a float32


class ModelFault(Exception):
    """What is wrong with a model. `read_model` adds the file's name and raises it as an AssetError."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ModelFault(f"{count:,} {what} are past the limit of {limit:,}")


def check_numbers(values: Floats, what: str) -> Floats:
    # Any NaN makes both comparisons false.
    if values.size and not (values.min() >= -MAX_MAGNITUDE and values.max() <= MAX_MAGNITUDE):
        culprit = values[~(np.abs(values) <= MAX_MAGNITUDE)][0]
        raise ModelFault(f"{what}: {culprit:g} is not a finite number within ±{MAX_MAGNITUDE:g}")
    return values


def check_indices(indices: Ints, count: int, what: str) -> Ints:
    if indices.size and (indices.min() < 0 or indices.max() >= count):
        culprit = indices.min() if indices.min() < 0 else indices.max()
        raise ModelFault(f"{what}: index {culprit} is out of range, as there are only {count:,}")
    return indices


def bounded(values: Floats) -> Floats:
    """For results of posing, which may not fail: nested scales can pass any bound."""
    return values.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
