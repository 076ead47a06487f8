"""The camera. Whatever is left unset is None, and is fitted to the objects."""

from itertools import combinations

from render3d.scene.schema.fields import NAME, NAME_OR_INDEX, NON_NEGATIVE, NUMBER, POSITIVE, XYZ
from render3d.scene.schema.kinds import Animated, Either, Faults, Nested, Node, Num, key, node
from render3d.scene.schema.values import Number, Vector

_RIVALS = (
    ("fov", "focal_length", "ortho"),
    ("position", "orbit", "walk", "model"),
    ("look_at", "direction", "walk", "model"),
    ("orbit", "direction"),
)


@node
class OrbitNode(Node):
    """A place on a sphere around `look_at`, or around the middle of the objects."""

    azimuth: Number | None = key(Animated(NUMBER), "Degrees about Y: 0 is on +Z, 90 on +X.", default=None)
    elevation: Number | None = key(Animated(NUMBER), "Degrees above the horizon.", default=None)
    distance: Number | None = key(Animated(POSITIVE), "Fitted to the objects if left out.", default=None)


@node
class CameraNode(Node):
    """Where the scene is seen from, and through which lens."""

    position: Vector | None = key(Animated(XYZ), "Where the eye is.", default=None)
    look_at: Vector | None = key(Animated(XYZ), "The point in the middle of the picture.", default=None)
    direction: Vector | None = key(Animated(XYZ), "Which way the camera looks.", default=None)
    up: Vector | None = key(Animated(XYZ), "The top of the picture; [0, 1, 0] by default.", default=None)
    orbit: OrbitNode | None = key(Nested(OrbitNode), "Places the camera by angles.", default=None)
    walk: str | None = key(NAME, "Walks from start to end of the maze of this name.", default=None)
    model: str | int | None = key(
        NAME_OR_INDEX, "Looks through a camera of the scene's glTF models, by name or number.", default=None
    )
    fov: Number | None = key(
        Animated(Num(0, 179.9, exclusive=True)), "Vertical angle of view; 45 by default.", default=None
    )
    focal_length: Number | None = key(Animated(POSITIVE), "Pixels, at the scene's own size.", default=None)
    ortho: Number | None = key(Animated(POSITIVE), "Height of a view with no perspective.", default=None)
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
