"""An offline 3D renderer that gives the same pixels on x86-64 and ARM."""

from importlib import import_module
from typing import TYPE_CHECKING

from render3d.errors import AssetError, OutputError, Problem, Render3dError, SceneError
from render3d.version import __version__

__all__ = [
    "AssetError",
    "Comparison",
    "Frame",
    "OutputError",
    "Problem",
    "Render3dError",
    "Renderer",
    "Scene",
    "SceneError",
    "__version__",
    "compare_images",
    "load_scene",
    "render_frame",
    "render_frames",
    "render_to",
]

if TYPE_CHECKING:
    from render3d.api import load_scene, render_frame, render_frames, render_to
    from render3d.compare.comparing import compare_images
    from render3d.compare.result import Comparison
    from render3d.image.frame import Frame
    from render3d.render.renderer import Renderer
    from render3d.world.scene import Scene
else:
    # Imported on first use, so that importing the package does not import numpy.
    _HOMES = {
        "Comparison": "compare.result",
        "Frame": "image.frame",
        "Renderer": "render.renderer",
        "Scene": "world.scene",
        "compare_images": "compare.comparing",
        "load_scene": "api",
        "render_frame": "api",
        "render_frames": "api",
        "render_to": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
