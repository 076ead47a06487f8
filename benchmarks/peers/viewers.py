"""PyVista, pyrender and F3D behind one interface. Each keeps its window from one model to the next."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

Camera = Mapping[str, Any]


class Viewer(Protocol):
    def show(self, model: str) -> None: ...
    def draw(self, camera: Camera) -> np.ndarray: ...


class PyVista:
    def __init__(self, size: Sequence[int], background: Sequence[float], backend: str) -> None:
        import pyvista  # type: ignore[import-not-found]

        self._read = pyvista.read
        self._plotter = pyvista.Plotter(off_screen=True, window_size=list(size))
        self._plotter.set_background(list(background))
        self._plotter.enable_anti_aliasing("msaa", multi_samples=4)
        self._shown = False

    def show(self, model: str) -> None:
        options = {"smooth_shading": True, "ambient": 0.2, "render": False, "reset_camera": False}
        self._plotter.add_mesh(self._read(model), name="model", color="lightsteelblue", **options)

    def draw(self, camera: Camera) -> np.ndarray:
        own = self._plotter.camera
        own.position, own.focal_point, own.up = camera["eye"], camera["focus"], camera["up"]
        own.view_angle, own.clipping_range = camera["fov"], camera["clip"]
        if self._shown:  # the first screenshot renders by itself
            self._plotter.render()
        self._shown = True
        return np.asarray(self._plotter.screenshot(return_img=True))


class Pyrender:
    """It draws with 4 samples on EGL. On OSMesa it has no antialiasing."""

    def __init__(self, size: Sequence[int], background: Sequence[float], backend: str) -> None:
        import pyrender  # type: ignore[import-not-found]

        self._renderer = pyrender.OffscreenRenderer(*size)
        self._scene = pyrender.Scene(bg_color=[*background, 1.0], ambient_light=[0.1] * 3)
        self._camera = self._scene.add(pyrender.PerspectiveCamera(1.0))
        self._scene.add(pyrender.DirectionalLight(intensity=2.0), parent_node=self._camera)
        self._model = None

    def show(self, model: str) -> None:
        import pyrender
        import trimesh

        if self._model:
            self._scene.remove_node(self._model)
        mesh = trimesh.load_mesh(model, process=model.endswith(".stl"))  # only STL needs welding
        self._model = self._scene.add(pyrender.Mesh.from_trimesh(mesh))

    def draw(self, camera: Camera) -> np.ndarray:
        back = np.subtract(camera["eye"], camera["focus"])
        back /= np.linalg.norm(back)
        pose = np.eye(4)
        pose[:3] = np.column_stack([np.cross(camera["up"], back), camera["up"], back, camera["eye"]])
        self._scene.set_pose(self._camera, pose)
        lens = self._camera.camera
        lens.yfov, (lens.znear, lens.zfar) = np.radians(camera["fov"]), camera["clip"]
        return np.asarray(self._renderer.render(self._scene)[0])


class F3d:
    """It has no multisampling, so it gets the cheapest antialiasing that it has."""

    def __init__(self, size: Sequence[int], background: Sequence[float], backend: str) -> None:
        import f3d  # type: ignore[import-not-found]

        self._state = f3d.CameraState
        self._engine = f3d.Engine.create_egl() if backend == "EGL" else f3d.Engine.create_osmesa()
        self._engine.window.size = tuple(size)
        self._engine.options["render.background.color"] = list(background)
        self._engine.options["render.effect.antialiasing.mode"] = "fxaa"

    def show(self, model: str) -> None:
        self._engine.scene.clear()
        self._engine.scene.add(model)

    def draw(self, camera: Camera) -> np.ndarray:
        window = self._engine.window
        window.camera.state = self._state(camera["eye"], camera["focus"], camera["up"], camera["fov"])
        image = window.render_to_image()
        return np.frombuffer(image.content, np.uint8).reshape(image.height, image.width, -1)[::-1]


VIEWERS: dict[str, Callable[..., Viewer]] = {"pyvista": PyVista, "pyrender": Pyrender, "f3d": F3d}
