"""Transitions between shots, and sound."""

from pathlib import Path
from typing import ClassVar, Literal

from render3d.limits import MAX_SOUNDS, MAX_VOLUME
from render3d.scene.schema.fields import FILE, NON_NEGATIVE, NUMBER, POSITIVE
from render3d.scene.schema.kinds import (
    Animated,
    Choice,
    Converted,
    Either,
    ListOf,
    Nested,
    Node,
    Num,
    TaggedUnion,
    key,
    members,
    node,
)
from render3d.scene.schema.values import Number


@node
class TransitionNode(Node):
    """The way from the shot before into this one."""

    type: ClassVar[str]


@node
class OverlapNode(TransitionNode):
    """A transition during which both shots play."""

    duration: float = key(POSITIVE, "Seconds for which the two shots overlap.", default=0.5)


@node
class FadeNode(OverlapNode):
    """A cross-fade."""

    type = "fade"


@node
class WipeNode(OverlapNode):
    """An edge crosses the frame, and uncovers this shot."""

    type = "wipe"
    direction: Literal["left", "right", "up", "down"] = key(
        Choice(("left", "right", "up", "down")), "Where the edge moves.", default="right"
    )


@node
class SlideNode(OverlapNode):
    """This shot pushes the one before out of the frame."""

    type = "slide"
    direction: Literal["left", "right", "up", "down"] = key(
        Choice(("left", "right", "up", "down")), "Where both shots move.", default="left"
    )


@node
class CutNode(TransitionNode):
    """No overlap, whatever the top level's transition is."""

    type = "cut"


def _as_transition(value: str | TransitionNode) -> Node:
    return members(TransitionNode)[value]() if isinstance(value, str) else value


TRANSITION = Converted(
    Either((Choice(tuple(members(TransitionNode))), TaggedUnion(TransitionNode))), _as_transition
)


@node
class SoundNode(Node):
    """One sound of a video."""

    file: Path = key(FILE, "MP3, WAV, FLAC, Ogg, Opus, AAC, M4A or AIFF, or a video with sound.")
    start: float = key(NUMBER, "When it begins, in seconds. Below 0, it skips that much of it.", default=0.0)
    volume: Number = key(Animated(Num(0, MAX_VOLUME)), "Multiplies its amplitude.", default=1.0)
    fade_in: float = key(NON_NEGATIVE, "Seconds over which it rises from silence.", default=0.0)
    fade_out: float = key(NON_NEGATIVE, "Seconds before its end, or the video's, to fall over.", default=0.0)


def _as_sound(value: Path | SoundNode) -> SoundNode:
    return SoundNode(file=value) if isinstance(value, Path) else value


_SOUND = Converted(Either((FILE, Nested(SoundNode))), _as_sound)
AUDIO = Either((_SOUND, ListOf(_SOUND, longest=MAX_SOUNDS)))
