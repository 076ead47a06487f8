"""glTF animations as clips."""

from collections.abc import Iterator
from functools import cache

from render3d.limits import MAX_GLTF_ANIMATION_NUMBERS, MAX_GLTF_CHANNELS
from render3d.models.checks import check_count
from render3d.models.gltf.accessors import Accessors
from render3d.models.gltf.document import Document
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.nodes import NodeTree
from render3d.models.posing.clips import INTERPOLATIONS, AnimationClip, Channel
from render3d.models.posing.rig import NODE_FIELDS, REST_NODE

_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


def check_animations(document: Document, accessors: Accessors) -> None:
    """Raise if the animations are too large. Channels can share keys, so the file's size is no bound."""
    animations = document["animations"]
    check_count(
        sum(len(each.array("channels")) for each in animations), MAX_GLTF_CHANNELS, "animation channels"
    )

    @cache
    def size(sampler: JsonObject) -> int:
        return 3 * accessors.count(sampler, "output") + accessors.count(sampler, "input")

    numbers = sum(size(sampler) for animation in animations for sampler, _ in _channels(animation))
    check_count(numbers, MAX_GLTF_ANIMATION_NUMBERS, "numbers in animations")


def _channels(animation: JsonObject) -> Iterator[tuple[JsonObject, JsonObject]]:
    """The sampler and the target of each channel."""
    samplers = animation.children("samplers")
    for item in animation.children("channels"):
        sampler, target = item.follow("sampler", samplers), item.child("target")
        # Other targets belong to extensions, which a reader may ignore.
        if "node" in target and target.text("path") in _TYPES:
            yield sampler, target


def read_clips(document: Document, accessors: Accessors, tree: NodeTree) -> list[AnimationClip]:
    clips = []
    for animation in document["animations"]:
        found = (_read_channel(*pair, accessors, tree) for pair in _channels(animation))
        channels = [channel for channel in found if channel]
        end = max((channel.times[-1] for channel in channels), default=0)
        duration = max(float(str(end)), 0.0)  # 0.1, not 0.10000000149
        clips.append(AnimationClip(animation.text("name", ""), duration, channels))
    return clips


def _read_channel(
    sampler: JsonObject, target: JsonObject, accessors: Accessors, tree: NodeTree
) -> Channel | None:
    node, path = target.index("node", tree.nodes), target.text("path")
    if path == "weights":
        place = tree.weights.get(node, range(0))
    elif node in tree.matrices:
        raise target.fault(f"nodes[{node}] has a matrix, so it cannot be animated")
    else:
        place = range(node * len(REST_NODE), (node + 1) * len(REST_NODE))[NODE_FIELDS[path]]
    times = accessors.floats(sampler, "input", ["SCALAR"])[:, 0]
    if not place or not len(times):
        return None
    if (times[1:] < times[:-1]).any():
        raise sampler.fault("the times of its keys are out of order", "input")
    interpolation = sampler.choice("interpolation", INTERPOLATIONS, "LINEAR")
    values = accessors.floats(sampler, "output", [_TYPES[path]])
    a_key = 3 if interpolation == "CUBICSPLINE" else 1
    if values.size != len(times) * a_key * len(place):
        raise sampler.fault(f"inconsistent: {len(values):,} output values for {len(times):,} keys")
    return Channel(
        times, values.reshape(len(times), a_key, -1), interpolation, path == "rotation", place.start
    )
