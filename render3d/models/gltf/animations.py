"""glTF animations as clips."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from render3d.limits import MAX_GLTF_ANIMATION_NUMBERS, MAX_GLTF_CHANNELS
from render3d.models.checks import check_count
from render3d.models.gltf.accessors import Accessors
from render3d.models.gltf.document import POINTER, VISIBILITY, Document
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.nodes import NodeTree
from render3d.models.gltf.pointers import Edit, edited, find_property
from render3d.models.posing.clips import INTERPOLATIONS, AnimationClip, Channel
from render3d.models.posing.rig import NODE_FIELDS, REST_NODE
from render3d.numeric.arrays import Floats

_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}
_VECTORS = ("SCALAR", "VEC2", "VEC3", "VEC4")
_NODE_POINTER = re.compile(
    rf"/nodes/([0-9]{{1,9}})/((?P<path>{'|'.join(_TYPES)})|weights/(?P<weight>[0-9]{{1,9}})"
    rf"|extensions/{VISIBILITY}/visible)"
)

# What was read from an object of the file, and how to read it again once that is edited.
Reader: TypeAlias = tuple[object, Callable[[JsonObject], Any]]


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
    """The sampler and the target of each channel that has a target."""
    samplers = animation.children("samplers")
    for item in animation.children("channels"):
        sampler, target = item.follow("sampler", samplers), item.child("target")
        if "node" in target or target.extension(POINTER):
            yield sampler, target


class Animation:
    """A glTF animation: its channels, and the edits that they make to materials, cameras and lights."""

    def __init__(self, item: JsonObject, document: Document, accessors: Accessors, tree: NodeTree) -> None:
        self._document, self._accessors, self._tree = document, accessors, tree
        self._name = item.text("name", "")
        self.edits: dict[JsonObject, list[Edit]] = {}
        self.switched: set[int] = set()  # the nodes that it shows or hides
        self._state_size = len(tree.rig.rest)
        self._channels = [channel for pair in _channels(item) if (channel := self._read_channel(*pair))]

    def with_everything_on(self, owner: JsonObject) -> JsonObject:
        """An edited object with 1 for each animated number, so that it shows all that it may come to need."""
        return edited(owner, self.edits[owner], np.broadcast_to(1.0, self._state_size))

    def clip(self, readers: Mapping[JsonObject, Sequence[Reader]]) -> AnimationClip:
        end = max((channel.times[-1] for channel in self._channels), default=0)
        duration = max(float(str(end)), 0.0)  # 0.1, not 0.10000000149
        variations: dict[object, Callable[[Floats], Any]] = {}
        for owner, edits in self.edits.items():
            for at_rest, read in readers.get(owner, ()):
                read(self.with_everything_on(owner))  # any fault shows now, and not in some frame
                variations[at_rest] = partial(_vary, read, owner, edits)
        return AnimationClip(self._name, duration, self._channels, self._state_size, variations)

    def _read_channel(self, sampler: JsonObject, target: JsonObject) -> Channel | None:
        times = self._accessors.floats(sampler, "input", ["SCALAR"])[:, 0]
        if not len(times):
            return None
        path, place = self._locate(sampler, target)
        if not place:
            return None
        if (times[1:] < times[:-1]).any():
            raise sampler.fault("the times of its keys are out of order", "input")
        interpolation = sampler.choice("interpolation", INTERPOLATIONS, "LINEAR")
        values = self._accessors.floats(sampler, "output", [_TYPES[path]] if path in _TYPES else _VECTORS)
        a_key = 3 if interpolation == "CUBICSPLINE" else 1
        if values.size != len(times) * a_key * len(place):
            raise sampler.fault(f"inconsistent: {len(values):,} output values for {len(times):,} keys")
        return Channel(
            times, values.reshape(len(times), a_key, -1), interpolation, path == "rotation", place.start
        )

    def _locate(self, sampler: JsonObject, target: JsonObject) -> tuple[str, range]:
        """The property of a node that a channel animates, if any, and its place in the state."""
        tree = self._tree
        if "node" in target:
            node, path = target.index("node", tree.nodes), target.text("path")
            if path in _TYPES:
                return path, self._node_place(node, path, target)
            pointer = f"/nodes/{node}/{path}"
        else:
            pointer = target.extension(POINTER).text("pointer")
        if (found := _NODE_POINTER.fullmatch(pointer)) and (node := int(found[1])) < len(tree.nodes):
            if found["path"]:
                return found["path"], self._node_place(node, found["path"], target)
            if found["weight"] and (place := tree.weights.get(node, range(0))[int(found["weight"]) :][:1]):
                return "weights", place
            if not found["weight"] and node in tree.switches:
                self.switched.add(node)
                return "", range(tree.switches[node], tree.switches[node] + 1)
        elif owned := find_property(pointer, self._document):
            width = self._accessors.floats(sampler, "output", _VECTORS).shape[1]
            place = range(self._state_size, self._state_size + width)
            self._state_size += width
            self.edits.setdefault(owned[0], []).append(Edit(owned[1], place))
            return "", place
        self._document.files.ignore(f"the animation of {pointer!r:.200}")
        return "", range(0)

    def _node_place(self, node: int, path: str, target: JsonObject) -> range:
        if path == "weights":
            return self._tree.weights.get(node, range(0))
        if node in self._tree.matrices:
            raise target.fault(f"nodes[{node}] has a matrix, so it cannot be animated")
        return range(node * len(REST_NODE), (node + 1) * len(REST_NODE))[NODE_FIELDS[path]]


def _vary(read: Callable[[JsonObject], Any], owner: JsonObject, edits: Sequence[Edit], state: Floats) -> Any:
    return read(edited(owner, edits, state))
