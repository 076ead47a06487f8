"""The background: a colour, a vertical gradient, an image or the environment."""

from functools import lru_cache
from typing import Literal

import numpy as np

from render3d.caching import bounded_cache
from render3d.geometry.transforms import dot
from render3d.image.dithering import PERIOD, threshold
from render3d.image.resampling import cover, quick_cover
from render3d.image.texture import Texture, VaryingTexture
from render3d.numeric.arrays import Floats
from render3d.scene.schema.root import BackgroundNode
from render3d.scene.schema.values import Color
from render3d.snapshot import Camera, Environment
from render3d.world.context import Context

DEFAULT_BACKGROUND = Color(32 / 255, 34 / 255, 38 / 255)

_ORTHOGRAPHIC_ZOOM = 1.4  # in frame heights, a view of about 40 degrees: parallel rays would show one colour
_BRIGHTEST = 1e20


class BackgroundRig:
    """A scene's background at any time."""

    def __init__(self, node: Color | BackgroundNode, context: Context) -> None:
        self._size, self._compiled = context.size, context.root.raster == "depth"
        self._blur: int | None = None
        self._video: VaryingTexture | None = None
        # One column for a colour or a gradient, which fog can take its own colours from.
        self.undithered = self._fixed = _column(np.zeros((1, 4)))
        if isinstance(node, Color):
            self.undithered = self._fixed = _column(np.array([node]))
        elif node.gradient is not None:
            colors = _gradient(*node.gradient, context.size[1])
            self.undithered = _column(colors)
            is_flat = node.gradient[0] == node.gradient[1]
            self._fixed = self.undithered if is_flat else _dithered(colors, context.size[0])
        elif node.environment is not None:
            from render3d.world.environment.backdrop import Backdrop

            self._blur = context.bind(node.environment.blur, 1).item()
            self._backdrop = lru_cache(maxsize=1)(Backdrop)
        elif image := node.image and context.texture(node, "image", node.image):
            if isinstance(image, VaryingTexture):
                self._video = image if image.moves else None
                width, height = context.size
                image = image.pick(0, max(width, height * image.size[0] / image.size[1]))
            self.undithered = self._fixed = _covered(image, context.size)
        self.opaque = self._blur is not None or (self._video or self.undithered).opaque

    def at(
        self,
        values: Floats,
        time: float,
        camera: Camera,
        environment: Environment,
        exposure: float,
        tone: Literal["neutral", "none"],
    ) -> Texture:
        if self._video is not None:
            return _covering(self._video.pick(time, 0), self._size)
        if self._blur is None:
            return self._fixed
        from render3d.world.environment.backdrop import BackdropView

        # Rounded, so that an environment that turns with the camera is drawn once.
        rotation = np.rint(dot(environment.axes[:, None], camera.axes) * (2**22, -(2**22), 2**22)) / 2**22
        color = np.ones(3) if environment.only_reflected else environment.color
        view = BackdropView(
            environment.panorama,
            self._size,
            tuple(rotation.ravel().tolist()),
            _ORTHOGRAPHIC_ZOOM * self._size[1] if camera.orthographic else camera.zoom,
            tuple(np.minimum(color * exposure, _BRIGHTEST).tolist()),
            tone == "neutral",
            min(max(float(values[self._blur]), 0.0), 1.0),
            self._compiled,
            camera.shift,
            camera.stretch,
        )
        return self._backdrop(view)


@bounded_cache(1)
def _covered(picture: Texture, size: tuple[int, int]) -> Texture:
    return Texture(cover(picture.pixels, size))


@bounded_cache(1)
def _covering(picture: Texture, size: tuple[int, int]) -> Texture:
    return Texture(quick_cover(picture.pixels, size))


def _gradient(top_color: Color, bottom_color: Color, height: int) -> Floats:
    top, bottom = np.array(top_color), np.array(bottom_color)
    down = ((np.arange(height) + 0.5) / height)[:, None]
    # Each end counts by its alpha, as in CSS, so a fade to `transparent` does not pass through grey.
    above, below = (1 - down) * top[3], down * bottom[3]
    alpha = above + below
    return np.hstack([(above * top[:3] + below * bottom[:3]) / np.maximum(alpha, 1e-12), alpha])


def _column(colors: Floats) -> Texture:
    return Texture(np.rint(colors * 255).astype(np.uint8)[:, None])


def _dithered(colors: Floats, width: int) -> Texture:
    added = threshold(np.arange(PERIOD), np.arange(len(colors))[:, None])
    tile = (colors[:, None] * 255 + added[..., None]).astype(np.uint8)
    return Texture(np.tile(tile, (1, -(-width // PERIOD), 1))[:, :width])
