"""Importing this registers every object type. A bare model does without it, and starts sooner."""

from render3d.scene.schema import composition, effects, objects, plots, svg, text

__all__ = ["composition", "effects", "objects", "plots", "svg", "text"]
