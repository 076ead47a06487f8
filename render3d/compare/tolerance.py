"""How far two pictures may differ and still match."""

from dataclasses import dataclass

from render3d.errors import Render3dError

Rectangle = tuple[int, int, int, int]
"""x, y, width and height in pixels, from the top left."""


@dataclass(frozen=True)
class Tolerance:
    """The differences allowed in each picture or frame. The default allows none."""

    levels: int = 0  # a pixel counts if some channel is off by more than this
    max_pixels: int = 0
    perceptual: float | None = None  # pixelmatch's threshold
    ignore: tuple[Rectangle, ...] = ()

    def __post_init__(self) -> None:
        if not (self.levels >= 0 and self.max_pixels >= 0):
            raise Render3dError("a tolerance or a count of pixels cannot be negative")
        if self.perceptual is not None and not 0 <= self.perceptual <= 1:
            raise Render3dError(
                f"the perceptual threshold runs from 0 to 1, and {self.perceptual} is outside"
            )
        for box in self.ignore:
            if len(box) != 4 or min(box[:2]) < 0 or min(box[2:]) < 1:
                raise Render3dError(
                    f"cannot ignore {box}: give X,Y,W,H, with X and Y from 0, and W and H from 1"
                )

    def pixels_compared(self, height: int, width: int) -> int:
        if not self.ignore:
            return height * width
        import numpy as np

        compared = np.ones((height, width), bool)
        for x, y, across, down in self.ignore:
            compared[y : y + down, x : x + across] = False
        return int(np.count_nonzero(compared))


EXACT = Tolerance()
