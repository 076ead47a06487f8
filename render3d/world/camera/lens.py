"""A camera's lens, and its near and far planes."""

from typing import NamedTuple

from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos
from render3d.scene.schema.camera import INTRINSICS_BOUNDS, CameraNode
from render3d.world.context import Context
from render3d.world.emitter import Pose

LENS_KEYS = ("fov", "focal_length", "ortho", "intrinsics")
DEFAULT_FOV = 45.0
_INTRINSICS = ("fx", "fy", "cx", "cy")
# An expression may leave a key's range.
_FOV_RANGE = (1e-6, 179.9)
_SMALLEST_LENGTH = 1e-30


class Optics(NamedTuple):
    """A lens at one time: fields of a snapshot's Camera."""

    zoom: float
    orthographic: bool
    near: float | None
    far: float | None
    shift: tuple[float, float] = (0.0, 0.0)
    stretch: float = 1.0


class LensRig:
    """The bound keys of a camera's projection: one of `LENS_KEYS`, and `near` and `far`."""

    def __init__(self, node: CameraNode, context: Context, fitted: bool) -> None:
        """A `fitted` camera steps back for a narrower frame, so its perspective need not widen."""
        self._height, self._pixel_scale = context.view_height, context.pixel_scale
        if fitted and node.ortho is None:
            self._height, self._pixel_scale = context.size[1], context.size[1] / context.root.size[1]
        given = {name: getattr(node, name) for name in (*LENS_KEYS, "near", "far")}
        if (intrinsics := given.pop("intrinsics")) is not None:
            given |= {name: getattr(intrinsics, name) for name in _INTRINSICS}
        self.slots = {name: context.bind(value, 1) for name, value in given.items() if value is not None}
        self.parallel_zoom: float | None = None  # if set, an orthographic view at this zoom replaces the keys
        self._intrinsics_size, self._intrinsics_scale = context.root.size, context.pixel_scale
        if context.intrinsics_at_output_size:
            self._intrinsics_size, self._intrinsics_scale = context.size, 1.0

    def at(self, values: Floats, pose: Pose | None = None) -> Optics:
        keys = {name: max(values[slots].item(), _SMALLEST_LENGTH) for name, slots in self.slots.items()}
        if pose is not None:
            own_lens = keys.keys() & LENS_KEYS
            for name in ("near", "far") if own_lens else ("near", "far", "fov", "ortho"):
                if value := getattr(pose, name):
                    keys.setdefault(name, max(value, _SMALLEST_LENGTH))
        if self.parallel_zoom is not None:
            return Optics(self.parallel_zoom, True, keys.get("near"), keys.get("far"))
        if "fx" in keys:
            return self._calibrated(values, keys.get("near"), keys.get("far"))
        if "ortho" in keys:
            zoom = self._height / keys["ortho"]
        elif "focal_length" in keys:
            zoom = keys["focal_length"] * self._pixel_scale
        else:
            sine, cosine = sincos(min(max(keys.get("fov", DEFAULT_FOV), _FOV_RANGE[0]), _FOV_RANGE[1]) / 2)
            zoom = self._height / 2 * float(cosine / sine)
        return Optics(zoom, "ortho" in keys, keys.get("near"), keys.get("far"))

    def _calibrated(self, values: Floats, near: float | None, far: float | None) -> Optics:
        fx, fy, cx, cy = (
            min(max(values[self.slots[name]].item(), bounds.low), bounds.high)
            for name, bounds in zip(_INTRINSICS, INTRINSICS_BOUNDS, strict=True)
        )
        (width, height), scale = self._intrinsics_size, self._intrinsics_scale
        shift = (cx + 0.5 - width / 2) * scale, (cy + 0.5 - height / 2) * scale
        return Optics(fy * scale, False, near, far, shift, fx / fy)
