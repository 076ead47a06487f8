"""A rendered picture, with the planes that were asked for."""

import io
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Floats, Ints, Pixels

Plane: TypeAlias = Literal["nearest", "overexposure"]  # for post passes
Pass: TypeAlias = Literal["depth", "normal", "id"]  # for users
PASSES: tuple[Pass, ...] = get_args(Pass)


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A picture, its camera, and the passes that were asked for. The others are None.

    Passes hold what lies at each pixel's centre, and 0 where nothing does.
    """

    color: Pixels  # (height, width, 4): sRGB with straight alpha, unless premultiplied colour was asked for
    depth: Floats | None = None  # (height, width) float32, along the camera's axis
    normal: Floats | None = None  # (height, width, 3) float32: unit vectors in the world
    id: Ints | None = None  # (height, width) int32
    names: tuple[str, ...] | None = None  # of each id; empty for 0 and for an object that has none
    intrinsics: Floats | None = None  # (3, 3), as in OpenCV
    pose: Floats | None = None  # (4, 4), from OpenCV's camera axes to the world
    orthographic: bool = False  # so the focal lengths are pixels a world unit, at any depth

    # What post passes work on. The pillow rasterizer fills neither.
    # (height, width) float32: the depth of the nearest thing that touches each pixel, or 0.
    nearest: Floats | None = field(default=None, kw_only=True)
    # (3, height, width) float32: the linear light beyond white, which `color` cannot hold.
    overexposure: Floats | None = field(default=None, kw_only=True)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """What it holds, by the names of its attributes, as for `numpy.savez`."""
        names = ("color", *PASSES, "names", "intrinsics", "pose", "orthographic")
        return {name: np.asarray(value) for name in names if (value := getattr(self, name)) is not None}

    def __repr__(self) -> str:
        height, width = self.color.shape[:2]
        held = [name for name in ("color", *PASSES) if getattr(self, name) is not None]
        return f"<Frame {width}x{height}: {', '.join(held)}>"

    def _repr_png_(self) -> bytes:
        """What Jupyter shows."""
        from PIL import Image

        file = io.BytesIO()
        Image.fromarray(self.color).save(file, "png", compress_level=1)
        return file.getvalue()
