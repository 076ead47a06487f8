"""Importing this registers every object type. A bare model does without it, and starts sooner."""

from render3d.scene.schema import composition
from render3d.scene.schema.objects import basic, effects, plots, svg, text

__all__ = ["basic", "composition", "effects", "plots", "svg", "text"]
