"""The pictures that must be drawn to get some frames: their history, and both shots of a transition."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from render3d.image.frame import Frame
from render3d.post.request import Draw, FrameRequest, PostPass, SnapshotAt
from render3d.world.montage import Montage
from render3d.world.scene import Scene


class Stage(NamedTuple):
    """A shot, or a scene without shots, and how it is drawn."""

    shot: Scene
    snapshot_at: SnapshotAt
    draw: Draw
    history: int  # in frames
    finish: PostPass  # gives a wanted frame its camera and its passes


@dataclass
class Step:
    """One picture of one shot. It may wait for earlier steps, so steps must be started in order."""

    stage: Stage
    position: float  # in the shot's frames; negative: from the end of the loop
    wanted: bool  # or else it is only history
    previous_state: Future[Any] | None
    state: Future[Any] = field(default_factory=Future)
    place: float = 0  # in the video's frames
    # In a transition, the outgoing shot's step hands its picture to that of the incoming one, which mixes.
    handed: Future[Frame] | None = None
    mix: Callable[[Frame], Frame] | None = None

    def draw(self) -> Frame | None:
        """The video's frame, if this step completes one."""
        shot, snapshot_at, draw, _, finish = self.stage
        try:
            time = shot.time_of(self.position % shot.frame_count if self.position < 0 else self.position)
            snapshot = snapshot_at(time) if self.wanted else replace(snapshot_at(time), overlays=())
            request = FrameRequest(snapshot, time, snapshot_at)
            request = replace(request, previous_state=self.previous_state, state=self.state)
            frame = finish(request, draw) if self.wanted else draw(request)
            if self.handed:
                self.handed.set_result(frame)
                return None
        finally:
            for awaited in filter(None, (self.state, self.handed)):
                awaited.cancel()  # after a failure, later steps must not wait for it
        if not self.wanted:
            return None
        return self.mix(frame) if self.mix else frame


def plan_steps(scene: Scene, places: Sequence[float], stage_of: Callable[[Scene], Stage]) -> Iterator[Step]:
    """The steps of each frame, after those of its history that have not just been drawn."""
    latest: dict[Scene, Step] = {}
    for place in places:
        playing = scene.playing(place) if isinstance(scene, Montage) else [(scene, place, None)]
        latest = {shot: latest[shot] for shot, _, _ in playing if shot in latest}
        outgoing: Future[Frame] = Future()
        for shot, position, transition in playing:
            for step in _steps_to(stage_of(shot), position, latest.get(shot)):
                if step.wanted:
                    latest[shot], step.place = step, place
                    if transition:
                        step.mix = partial(_mix, outgoing, *transition)
                    elif len(playing) > 1:
                        step.handed = outgoing
                yield step


def _steps_to(stage: Stage, wanted: float, last: Step | None) -> Iterator[Step]:
    back = stage.history if stage.shot.loop else min(stage.history, int(wanted))
    if last is not None and 0 < wanted - last.position <= back:
        back = int(wanted - last.position) - 1
    else:
        last = None
    for ago in range(back, -1, -1):
        last = Step(stage, wanted - ago, ago == 0, None if last is None else last.state)
        yield last


def _mix(outgoing: Future[Frame], transition: Any, share: float, incoming: Frame) -> Frame:
    from render3d.render.transitions import mix

    color = mix(transition, share, outgoing.result().color, incoming.color)
    return replace(outgoing.result() if share < 0.5 else incoming, color=color)  # passes are never mixed
