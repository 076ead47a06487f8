"""The typed nodes of a scene. They need no pydantic, so code may also build a scene from them directly.

Importing a module here registers the object types that it defines.
"""

from render3d.scene.schema import composition, effects, objects, plots, svg, text

__all__ = ["composition", "effects", "objects", "plots", "svg", "text"]
