"""The camera. Whatever is left unset is None, and is fitted to the objects."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain, combinations

from render3d.scene.schema.fields import NAME, NAME_OR_INDEX, NON_NEGATIVE, NUMBER, POSITIVE, XYZ
from render3d.scene.schema.kinds import Animated, Converted, Either, Faults, Nested, Node, Num, key, node
from render3d.scene.schema.matrices import CAMERA_POSE, Matrix, is_near, square
from render3d.scene.schema.values import Number, Vector

PLACING_KEYS = ("position", "look_at", "direction", "orbit", "walk", "model", "pose")
_RIVALS = (
    ("fov", "focal_length", "ortho", "intrinsics"),
    ("position", "orbit", "walk", "model", "pose"),
    ("look_at", "direction", "walk", "model", "pose"),
    ("orbit", "direction"),
)


@node
class OrbitNode(Node):
    """A place on a sphere around `look_at`, or around the middle of the objects."""

    azimuth: Number | None = key(Animated(NUMBER), "Degrees about Y: 0 is on +Z, 90 on +X.", default=None)
    elevation: Number | None = key(Animated(NUMBER), "Degrees above the horizon.", default=None)
    distance: Number | None = key(Animated(POSITIVE), "Fitted to the objects if left out.", default=None)


_FOCAL_LENGTHS = Num(1e-3, 1e9)
_PRINCIPAL_POINT = Num(-1e6, 1e6)


@node
class IntrinsicsNode(Node):
    """A pinhole camera as OpenCV has it, in pixels at the scene's own size."""

    fx: Number = key(Animated(_FOCAL_LENGTHS), "The horizontal focal length.")
    fy: Number = key(Animated(_FOCAL_LENGTHS), "The vertical focal length.")
    cx: Number = key(Animated(_PRINCIPAL_POINT), "The column of the camera's axis; the first's centre is 0.")
    cy: Number = key(Animated(_PRINCIPAL_POINT), "The row of the camera's axis; the first's centre is 0.")


INTRINSICS_BOUNDS = (_FOCAL_LENGTHS, _FOCAL_LENGTHS, _PRINCIPAL_POINT, _PRINCIPAL_POINT)


def _intrinsics_of(matrix: Matrix) -> IntrinsicsNode:
    (fx, skew, cx), (zero, fy, cy), last = matrix
    if not all(map(is_near, (skew, zero, *last), (0, 0, 0, 0, 1))):
        raise ValueError("expected [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], row by row and without skew")
    values = {"fx": fx, "fy": fy, "cx": cx, "cy": cy}
    for (name, value), (low, high, _, _) in zip(values.items(), INTRINSICS_BOUNDS, strict=True):
        if isinstance(value, float) and not low <= value <= high:
            raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
    return IntrinsicsNode(**values)


@node
class CameraNode(Node):
    """Where the scene is seen from, and through which lens."""

    position: Vector | None = key(Animated(XYZ), "Where the eye is.", default=None)
    look_at: Vector | None = key(Animated(XYZ), "The point in the middle of the picture.", default=None)
    direction: Vector | None = key(Animated(XYZ), "Which way the camera looks.", default=None)
    up: Vector | None = key(Animated(XYZ), "The top of the picture; [0, 1, 0] by default.", default=None)
    orbit: OrbitNode | None = key(Nested(OrbitNode), "Places the camera by angles.", default=None)
    pose: Matrix | None = key(
        CAMERA_POSE,
        "4x4, camera to world, as in OpenCV: X right, Y down, Z forward.",
        default=None,
    )
    walk: str | None = key(NAME, "Walks from start to end of the maze of this name.", default=None)
    model: str | int | None = key(
        NAME_OR_INDEX, "Looks through a camera of the scene's glTF models, by name or number.", default=None
    )
    fov: Number | None = key(
        Animated(Num(0, 179.9, exclusive=True)), "Vertical angle of view; 45 by default.", default=None
    )
    focal_length: Number | None = key(Animated(POSITIVE), "Pixels, at the scene's own size.", default=None)
    ortho: Number | None = key(Animated(POSITIVE), "Height of a view with no perspective.", default=None)
    intrinsics: IntrinsicsNode | None = key(
        Either((Nested(IntrinsicsNode), Converted(square(3), _intrinsics_of))),
        "A calibrated lens: fx, fy, cx and cy, or their 3x3 matrix.",
        default=None,
    )
    near: Number | None = key(Animated(POSITIVE), "Nothing nearer is drawn.", default=None)
    far: Number | None = key(Animated(POSITIVE), "Nothing farther is drawn.", default=None)
    aperture: Number | None = key(
        Animated(NON_NEGATIVE), "The lens's diameter in world units; wider blurs more.", default=None
    )
    focus: Number | str | None = key(
        Either((NAME, Animated(POSITIVE))),
        "What is sharp: a distance or an object's name; by default what the camera looks at.",
        default=None,
    )

    def overlaid(self, other: "CameraNode", names: Collection[str]) -> "CameraNode":
        """With these keys as `other` has them, and without the keys that cannot be given with them."""
        given = {name: getattr(other, name) for name in names}
        rivals = [names for names in _RIVALS if any(given.get(name) is not None for name in names)]
        return replace(self, **dict.fromkeys(chain.from_iterable(rivals)) | given)

    def faults(self) -> Faults:
        for first, second in dict.fromkeys(pair for names in _RIVALS for pair in combinations(names, 2)):
            if getattr(self, first) is not None and getattr(self, second) is not None:
                yield second, f'cannot be given with "{first}"; remove one of them'
        if isinstance(self.position, tuple) and self.position == self.look_at:
            yield "look_at", "the camera looks at its own position; move one of them"
        for name in ("direction", "up"):
            if getattr(self, name) == (0, 0, 0):
                yield name, "a direction cannot be [0, 0, 0]"
        if isinstance(self.near, float) and isinstance(self.far, float) and self.far <= self.near:
            yield "far", f"must be beyond near ({self.near:g})"
