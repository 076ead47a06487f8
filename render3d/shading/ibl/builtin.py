"""The built-in environments, drawn by formula."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from render3d.geometry.transforms import UP, cross, normalized
from render3d.image.panorama import Panorama
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos
from render3d.shading.ibl.equirect import HEIGHT, texel_directions
from render3d.shading.material import Rgb


class _Panel(NamedTuple):
    """A rounded rectangle of light. Angles are degrees, and an azimuth of 0 is +Z, as for an orbit."""

    azimuth: float
    elevation: float
    width: float
    height: float
    color: Rgb
    softness: float = 0.12  # the share of its size over which its rim fades


def _studio() -> Floats:
    """For a camera on +Z: a large key light at its upper left, a fill at its right, and strips behind."""
    heights = {-1: 0.24, -0.5: 0.36, -0.12: 0.3, -0.01: 0.17, 0.02: 0.07, 0.3: 0.12, 1: 0.2}
    return _with_panels(
        _gradient(heights, (0.97, 1, 1.05)),
        _Panel(-58, 48, 48, 40, (5.7, 5.5, 5.25)),
        _Panel(72, 14, 30, 50, (1.0, 1.05, 1.15)),
        _Panel(138, 20, 12, 58, (4.6, 4.8, 5.1)),
        _Panel(-128, 14, 10, 50, (2.6, 2.6, 2.6)),
        # Broad glows, which flat metal mirrors as gradients: behind for tops, low for sides, and ahead.
        _Panel(196, 36, 100, 70, (1.0, 1.0, 1.0), 1),
        _Panel(-72, -28, 64, 56, (0.8, 0.79, 0.76), 1),
        _Panel(130, -28, 70, 50, (0.3, 0.3, 0.3), 1),
        _Panel(-6, 5, 60, 30, (1.05, 1.03, 1.0), 1),
        _Panel(22, -26, 44, 44, (0.6, 0.6, 0.6), 1),
    )


def _overcast() -> Floats:
    sky = _gradient({-1: 0.25, -0.05: 0.3, 0.03: 0.6, 1: 1.25}, (0.96, 1, 1.06))
    return _with_panels(sky, _Panel(-45, 45, 100, 90, (1.1, 1.05, 1.0), 1))


def _sunset() -> Floats:
    heights = {
        -1: (0.1, 0.08, 0.07),
        -0.02: (0.2, 0.14, 0.11),
        0.01: (0.95, 0.6, 0.45),
        0.15: (0.7, 0.48, 0.58),
    }
    sky = _gradient(heights | {0.45: (0.45, 0.38, 0.66), 1: (0.3, 0.27, 0.58)})
    glow = _Panel(-40, 8, 110, 36, (1.7, 0.8, 0.25), 1)
    return _with_panels(sky, glow, _Panel(-40, 16, 3, 3, (1500, 930, 480), 0.4))


def _night() -> Floats:
    sky = _gradient({-1: 0.02, -0.02: 0.03, 0.02: 0.16, 0.3: 0.07, 1: 0.04}, (0.55, 0.72, 1.3))
    moon, glow = _Panel(-40, 40, 4, 4, (300, 375, 525), 0.3), _Panel(120, 4, 70, 14, (0.9, 0.45, 0.15), 1)
    return _with_panels(sky, moon, glow, _Panel(-40, 40, 50, 50, (0.1, 0.14, 0.25), 1))


_BUILT_IN: dict[str, Callable[[], Floats]] = {
    "studio": _studio,
    "overcast": _overcast,
    "sunset": _sunset,
    "night": _night,
}


class _DrawnPanorama(Panorama):
    """Drawn on first use, since a scene with its own lights and no shiny surface never looks at it."""

    def __init__(self, name: str) -> None:
        vars(self)["name"] = name

    @functools.cached_property
    def radiance(self) -> Floats:
        return np.moveaxis(_BUILT_IN[vars(self)["name"]](), 0, 2)


built_in_panorama: Callable[[str], Panorama] = functools.cache(_DrawnPanorama)


def _gradient(stops: dict[float, float] | dict[float, Rgb], tint: Rgb = (1, 1, 1)) -> Floats:
    """Planes that change with height alone, linearly between the stops."""
    height = texel_directions(HEIGHT)[1, :, :1]
    heights, colors = list(stops), [np.multiply(color, tint)[:, None, None] for color in stops.values()]
    column = colors[0] + 0 * height
    for low, high, start, end in zip(heights, heights[1:], colors, colors[1:], strict=False):
        column += (end - start) * np.clip((height - low) / (high - low), 0, 1)
    return np.repeat(column.astype(np.float32), 2 * HEIGHT, axis=2)


def _with_panels(planes: Floats, *panels: _Panel) -> Floats:
    for panel in panels:
        sines, cosines = sincos([panel.azimuth, panel.elevation, panel.width / 2, panel.height / 2])
        forward = np.array([cosines[1] * sines[0], sines[1], cosines[1] * cosines[0]])
        right = normalized(cross(forward, UP))
        axes = np.array([right / sines[2], cross(right, forward) / sines[3], forward], np.float32)
        reach = 0.6 * max(panel.width, panel.height) + 1
        top, bottom = (int((90 - panel.elevation + side * reach) / 180 * HEIGHT) for side in (-1, 1))
        rows = slice(max(top, 0), bottom + 1)
        x, y, z = texel_directions(HEIGHT)[:, rows]
        across, up, ahead = (x * axis[0] + y * axis[1] + z * axis[2] for axis in axes)
        across, up = across * across, up * up
        # A soft panel is an ellipse; a crisp one has nearly square corners and is brightest in its middle.
        distance = (
            across + up
            if panel.softness > 0.2
            else np.sqrt(np.sqrt(np.square(across * across) + np.square(up * up)))
        )
        inside = np.clip((1 - np.sqrt(distance)) * (1 / panel.softness), 0, 1) * (ahead > 0)
        light = inside * inside * (3 - 2 * inside) * (1.15 - 0.2 * (across + up))
        planes[:, rows] += np.array(panel.color, np.float32)[:, None, None] * light
    return planes
