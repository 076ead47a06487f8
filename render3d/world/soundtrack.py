"""From a scene's `audio` to tracks, each checked against its file."""

from collections.abc import Iterator

import numpy as np

from render3d.errors import AssetError, log
from render3d.limits import MAX_VOLUME
from render3d.scene.animation.timeline import Timeline
from render3d.scene.document import Document
from render3d.scene.schema.editing import SoundNode
from render3d.sound.decoding import sound_length
from render3d.sound.track import Track

_VOLUMES_A_SECOND = 100
_MOST_VOLUMES = 100_000


def sound_tracks(document: Document, start: float, end: float) -> Iterator[Track]:
    """The root's `audio`, in a scene or shot that plays from `start` to `end` of the video."""
    audio, seconds = document.root.audio, end - start
    for node in [audio] if isinstance(audio, SoundNode) else audio:
        try:
            length = sound_length(node.file, max(seconds - node.start, 0))
        except AssetError as error:
            document.problem(node, "file", str(error))
            continue
        heard_from, heard_to = max(node.start, 0), min(node.start + length, seconds)
        if heard_from >= heard_to:
            log.warning("%s is never heard: it starts at %g s, of %g s", node.file, node.start, seconds)
            continue
        timeline = Timeline(seconds, document.root.seed)
        (slot,) = timeline.bind(node.volume, 1)[0]
        count = min(int(seconds * _VOLUMES_A_SECOND) + 2, _MOST_VOLUMES) if timeline.varies([slot])[0] else 1
        times = np.linspace(0, seconds, count)
        timeline.check(document, times)
        volume = start + times, np.clip(timeline.over(times)[:, slot], 0, MAX_VOLUME)
        placing = start + node.start, start + heard_from, start + heard_to
        yield Track(node.file, *placing, node.fade_in, node.fade_out, volume)
    document.raise_problems()
