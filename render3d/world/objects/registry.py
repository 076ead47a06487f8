"""Which module builds each object type. A module is imported only if a scene uses it."""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

from render3d.scene.schema.objects.basic import ObjectNode
from render3d.world.context import Context
from render3d.world.emitter import Emitter
from render3d.world.node_set import NodeSet

# Types that share a module come to it in one NodeSet.
MODULES = {
    "box": "solids.shapes",
    "plane": "solids.shapes",
    "sphere": "solids.shapes",
    "cylinder": "solids.shapes",
    "cone": "solids.shapes",
    "torus": "solids.torus",
    "mesh": "mesh",
    "surface": "plots.surface",
    "lines": "plots.lines",
    "tube": "plots.tube",
    "points": "plots.points",
    "model": "model",
    "text": "text.emitter",
    "sprite": "sprite",
    "svg": "svg.emitter",
    "particles": "particles.emitter",
    "starfield": "starfield.emitter",
    "maze": "maze.emitter",
    "confetti": "confetti.emitter",
}


def node_batches(nodes: Sequence[ObjectNode]) -> list[list[int]]:
    """The numbers of the nodes that each emitter draws, in the order in which they first appear."""
    found: dict[object, list[int]] = {}
    modules = {kind: _module(kind) for kind in {node.type for node in nodes} - {"group"}}
    splitters = {kind: getattr(module, "batch_key", lambda _: None) for kind, module in modules.items()}
    for number, node in enumerate(nodes):
        if node.type in modules:
            found.setdefault((modules[node.type], splitters[node.type](node)), []).append(number)
    return list(found.values())


def build_emitter(node_set: NodeSet[Any], context: Context) -> Emitter:
    emitter: Emitter = _module(node_set.nodes[0].type).build(node_set, context)
    return emitter


def _module(kind: str) -> ModuleType:
    return import_module(f"render3d.world.objects.{MODULES[kind]}")
