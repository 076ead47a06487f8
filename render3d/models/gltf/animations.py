"""glTF animations as clips."""

from collections.abc import Iterator
from functools import cache

from render3d.limits import MAX_GLTF_ANIMATION_NUMBERS, MAX_GLTF_CHANNELS
from render3d.models.checks import check_count
from render3d.models.clips import INTERPOLATIONS, Channel, Clip
from render3d.models.gltf.accessors import Accessors
from render3d.models.gltf.document import Document
from render3d.models.gltf.items import Item
from render3d.models.gltf.nodes import Hierarchy
from render3d.models.rig import NODE_FIELDS, REST_NODE

_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


def check_animations(document: Document, accessors: Accessors) -> None:
    """Channels can share their keys, so they are summed before any is read."""
    animations = document["animations"]
    check_count(
        sum(len(each.array("channels")) for each in animations), MAX_GLTF_CHANNELS, "animation channels"
    )

    @cache
    def size(sampler: Item) -> int:
        return 3 * accessors.count(sampler, "output") + accessors.count(sampler, "input")

    numbers = sum(size(sampler) for animation in animations for sampler, _ in _channels(animation))
    check_count(numbers, MAX_GLTF_ANIMATION_NUMBERS, "numbers in animations")


def _channels(animation: Item) -> Iterator[tuple[Item, Item]]:
    """The sampler and the target of each."""
    samplers = animation.children("samplers")
    for item in animation.children("channels"):
        sampler, target = item.follow("sampler", samplers), item.child("target")
        # Other targets belong to extensions, which a reader may ignore.
        if "node" in target and target.text("path") in _TYPES:
            yield sampler, target


def read_clips(document: Document, accessors: Accessors, hierarchy: Hierarchy) -> list[Clip]:
    clips = []
    for animation in document["animations"]:
        found = (_read_channel(*pair, accessors, hierarchy) for pair in _channels(animation))
        channels = [channel for channel in found if channel]
        end = max((channel.times[-1] for channel in channels), default=0)
        duration = max(float(str(end)), 0.0)  # 0.1, not 0.10000000149
        clips.append(Clip(animation.text("name", ""), duration, channels))
    return clips


def _read_channel(sampler: Item, target: Item, accessors: Accessors, hierarchy: Hierarchy) -> Channel | None:
    node, path = target.index("node", hierarchy.nodes), target.text("path")
    if path == "weights":
        place = hierarchy.weights.get(node, range(0))
    elif node in hierarchy.matrices:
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
