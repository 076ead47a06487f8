"""Which module builds each object type. A module is imported only if a scene uses it."""

from importlib import import_module
from typing import Any

from render3d.objects.actor import Actor
from render3d.objects.cast import Cast
from render3d.objects.context import Context

# Types that share a module come to it in one cast.
MODULES = {
    "box": "shapes",
    "plane": "shapes",
    "sphere": "shapes",
    "cylinder": "shapes",
    "cone": "shapes",
    "torus": "torus",
    "mesh": "mesh",
    "lines": "lines",
    "model": "model",
    "text": "text",
    "sprite": "sprite",
    "particles": "particles",
    "starfield": "starfield",
    "maze": "maze",
    "confetti": "confetti",
}


def build_actor(module: str, cast: Cast[Any], context: Context) -> Actor:
    actor: Actor = import_module(f"render3d.objects.{module}").build(cast, context)
    return actor
