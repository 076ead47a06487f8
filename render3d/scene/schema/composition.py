"""Scenes that are made of others: shots and includes."""

from collections.abc import Mapping
from pathlib import Path

from render3d.limits import MAX_SHOTS
from render3d.scene.schema.fields import FILE, FRACTION
from render3d.scene.schema.kinds import Animated, Faults, ListOf, Nested, key, node
from render3d.scene.schema.objects.basic import GroupNode, ObjectNode
from render3d.scene.schema.root import PARAMS, Param, SceneNode
from render3d.scene.schema.values import Number


@node
class ShotNode(SceneNode):
    """One of the scenes that are played in turn."""

    scene: Path | None = key(FILE, "A scene file. The keys beside it replace its own.", default=None)

    def faults(self) -> Faults:
        yield from super().faults()
        for name in ("size", "fps"):
            if name in vars(self):
                yield name, "it is the same for all shots; move it to the top level"


@node
class TopLevelNode(SceneNode):
    """A render3d scene."""

    shots: tuple[ShotNode, ...] | None = key(
        ListOf(Nested(ShotNode), 1, MAX_SHOTS),
        "Scenes that are played in turn. The other keys are their defaults.",
        default=None,
    )


@node
class IncludeNode(ObjectNode):
    """Another scene's objects, as a group."""

    type = "include"
    file: Path = key(FILE, "The scene file.")
    params: Mapping[str, Param] | None = key(PARAMS, "Values for that scene's params.", default=None)
    opacity: Number | None = key(Animated(FRACTION), "Fades its objects as one picture.", default=None)


@node
class IncludedNode(GroupNode):
    """The group that validation makes of an include."""

    origin: str  # the key "objects" of the file in which its children are written
