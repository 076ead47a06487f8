"""The top level of a scene."""

import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias

from render3d.limits import MAX_COPIES, MAX_FPS, MAX_FRAMES, MAX_IMAGE_SIDE, MAX_LIGHTS, MAX_PATHS, MIN_FPS
from render3d.scene import ENVIRONMENTS, QUALITIES, RASTERS, SAMPLE_COUNTS
from render3d.scene.schema.camera import CameraNode
from render3d.scene.schema.editing import AUDIO, TRANSITION, SoundNode, TransitionNode
from render3d.scene.schema.fields import (
    COLOR,
    DATUM,
    FILE,
    FLAG,
    FRACTION,
    NON_NEGATIVE,
    NUMBER,
    POSITIVE,
    vector,
    whole,
)
from render3d.scene.schema.kinds import (
    Animated,
    Choice,
    Converted,
    CssColor,
    Either,
    Faults,
    File,
    ListOf,
    MapOf,
    Nested,
    Node,
    Num,
    Row,
    TaggedUnion,
    Text,
    key,
    node,
)
from render3d.scene.schema.lights import LightNode
from render3d.scene.schema.objects.basic import OBJECTS, GroupNode, ObjectNode
from render3d.scene.schema.values import Color, Number, Paint

PANORAMA = File(ENVIRONMENTS)
Param: TypeAlias = bool | float | str | tuple["Param", ...]


def frame_rate(value: float | str) -> Fraction:
    """A number, or a ratio such as "30000/1001", exactly. Raises ValueError."""
    text = str(value).replace(" ", "")
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{0,20}|/[1-9][0-9]{0,8})?", text):
        raise ValueError(f"expected a number or a ratio such as 30000/1001, not {text[:40]!r}")
    rate = Fraction(text)
    if not MIN_FPS <= rate <= MAX_FPS:
        raise ValueError(f"expected from {MIN_FPS} to {MAX_FPS} frames a second, not {text}")
    return rate


@node
class EnvironmentNode(Node):
    """Light from all around."""

    # A string is the name of a built-in one.
    image: Path | str = key(
        PANORAMA, "A panorama (.hdr, .exr or a picture), or a built-in name.", default="studio"
    )
    intensity: Number = key(Animated(NON_NEGATIVE), "Multiplies its light.", default=1.0)
    rotation: Number = key(Animated(NUMBER), "Degrees about Y.", default=0.0)


def _as_environment(value: Path | str | EnvironmentNode) -> EnvironmentNode:
    return value if isinstance(value, EnvironmentNode) else EnvironmentNode(image=value)


@node
class BackdropNode(Node):
    """The environment, shown behind the scene."""

    blur: Number = key(Animated(FRACTION), "From 0, sharp, to 1.", default=0.0)


@node
class BackgroundNode(Node):
    """A gradient, an image or the environment behind everything."""

    gradient: tuple[Color, Color] | None = key(
        Row((COLOR, COLOR), "[top, bottom]"), "Colours at the top and bottom of the frame.", default=None
    )
    image: Path | None = key(FILE, "An image that covers the frame.", default=None)
    environment: BackdropNode | None = key(Nested(BackdropNode), "Shows the environment.", default=None)

    def faults(self) -> Faults:
        if (self.gradient, self.image, self.environment).count(None) != 2:
            yield (), 'expected one of "gradient", "image" and "environment"'


def as_background(value: Color | str | BackgroundNode) -> Color | BackgroundNode:
    """The only word that is no colour is `environment`."""
    return BackgroundNode(environment=BackdropNode()) if isinstance(value, str) else value


@node
class FogNode(Node):
    """Fog that thickens linearly with distance from the camera."""

    color: Paint | None = key(Animated(COLOR), "The background's colour by default.", default=None)
    start: Number = key(Animated(NON_NEGATIVE), "The distance at which fog begins.", default=0.0)
    end: Number = key(Animated(POSITIVE), "The distance at which nothing else shows.")

    def faults(self) -> Faults:
        if isinstance(self.start, float) and isinstance(self.end, float) and self.end <= self.start:
            yield "end", f"must be beyond start ({self.start:g})"


@node
class GroundNode(Node):
    """A floor under the objects that shows nothing but their shadows and their reflection."""

    color: Paint = key(Animated(COLOR), "Colour of the shadows.", default=Color(0, 0, 0))
    opacity: Number | None = key(
        Animated(FRACTION), "Of a full shadow: 0.85 under an environment, else 0.4.", default=None
    )
    height: Number | None = key(
        Animated(NUMBER), "Along the camera's up axis; by default where the objects rest.", default=None
    )
    reflection: Number = key(Animated(FRACTION), "A mirror image that fades with height.", default=0.0)


def _as_ground(value: bool | GroundNode) -> GroundNode | None:
    return GroundNode() if value is True else value or None


PARAMS = MapOf(DATUM)


@node
class SceneNode(Node):
    """One scene: a whole file without shots, or one shot."""

    size: tuple[int, int] = key(
        vector("width, height", whole(1, MAX_IMAGE_SIDE)), "Pixels.", default=(1280, 720)
    )
    fps: Fraction = key(
        Converted(Either((Num(MIN_FPS, MAX_FPS), Text())), frame_rate),
        "Frames a second: a number, or a ratio such as 30000/1001.",
        default=Fraction(30),
    )
    duration: float | None = key(POSITIVE, "Seconds. Without it the scene is a still.", default=None)
    loop: bool = key(FLAG, "Makes trails, bursts and spins meet their own start.", default=False)
    # `transparent` is a Color whose alpha is 0.
    background: Color | BackgroundNode | None = key(
        Converted(Either((CssColor(("environment",)), Nested(BackgroundNode))), as_background),
        "A colour, transparent, a gradient, an image or environment.",
        default=None,
    )
    samples: int = key(Choice(SAMPLE_COUNTS), "Antialiasing samples a pixel.", default=4)
    raster: Literal["depth", "pillow"] = key(Choice(RASTERS), "The rasterizer.", default="depth")
    quality: Literal["fast", "photo"] = key(
        Choice(QUALITIES), "photo traces light: true shadows, reflections and refraction.", default="fast"
    )
    paths: int = key(whole(1, MAX_PATHS), "The effort a pixel in photo quality.", default=24)
    seed: int = key(whole(-(2**63), 2**63 - 1), "The source of all randomness.", default=0)
    camera: CameraNode | None = key(Nested(CameraNode), "By default it frames the objects.", default=None)
    lights: tuple[LightNode, ...] | None = key(
        ListOf(TaggedUnion(LightNode), longest=MAX_LIGHTS),
        "Replace the studio, or add to an environment.",
        default=None,
    )
    environment: EnvironmentNode | None = key(
        Converted(Either((PANORAMA, Nested(EnvironmentNode))), _as_environment),
        "Light from all around: a built-in name or a panorama. The studio, unless lights are listed.",
        default=None,
    )
    tone: Literal["neutral", "none"] | None = key(
        Choice(("neutral", "none")), "neutral under an environment; else none, which clips.", default=None
    )
    exposure: Number = key(Animated(Num(-40, 40)), "In stops.", default=0.0)
    bloom: Number = key(Animated(FRACTION), "How much light beyond white spreads into a glow.", default=0.0)
    motion_blur: Number = key(
        Animated(FRACTION), "The share of a frame's time for which the shutter is open.", default=0.0
    )
    fog: FogNode | None = key(Nested(FogNode), "Fades distant things to a colour.", default=None)
    ground: GroundNode | None = key(
        Converted(Either((FLAG, Nested(GroundNode))), _as_ground),
        "A floor that catches shadows.",
        default=None,
    )
    trails: float | None = key(POSITIVE, "Half-life in seconds of the after-image.", default=None)
    audio: SoundNode | tuple[SoundNode, ...] = key(AUDIO, "A sound, or a list of them.", default=())
    transition: TransitionNode | None = key(TRANSITION, "How a shot begins: a cut by default.", default=None)
    # Validation has already put these into expressions, text and paths.
    params: Mapping[str, Param] | None = key(PARAMS, "Named values for expressions and text.", default=None)
    objects: tuple[ObjectNode, ...] = key(OBJECTS, "What there is to draw.", default=())

    @property
    def has_environment(self) -> bool:
        """Whether an environment lights it, unless its objects bring lights of their own."""
        return self.environment is not None or self.lights is None

    def faults(self) -> Faults:
        if self.duration is not None and (frames := round(self.duration * self.fps)) > MAX_FRAMES:
            yield "duration", f"makes {frames:,} frames; the limit is {MAX_FRAMES:,}"
        if (copies := _copies(self.objects)) > MAX_COPIES:
            yield "objects", f"makes {copies:,} objects once groups are copied; the limit is {MAX_COPIES:,}"


def _copies(objects: tuple[ObjectNode, ...]) -> int:
    """How many of them there are, counting a group as its contents but as at least one a copy."""
    return sum(map(_copies_of, objects))


def _copies_of(node: ObjectNode) -> int:
    if not isinstance(node, GroupNode):
        return 1
    if node.variants:
        return max(map(_copies_of, set(node.variants.nodes.values())))
    return (1 if node.repeats is None else node.repeats) * max(1, _copies(node.children))
