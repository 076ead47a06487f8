"""Hand-built snapshots. The default camera is orthographic, with one world unit a pixel and Y up."""

import numpy as np
import pytest

from render3d.geometry import shapes
from render3d.geometry.mesh import Mesh, MeshSet
from render3d.geometry.transforms import placement
from render3d.image.color import linear_rgba
from render3d.image.texture import Texture
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.primitives import Discs, Instances, Lines
from render3d.raster.pillow.draw import rasterize
from render3d.shading.material import Material
from render3d.snapshot import Camera, Snapshot

UNLIT = Material(shading="unlit")


class Stage:
    def __init__(self, size=(64, 64)):
        self.size, self.primitives, self.lights, self.fog = size, [], [], None
        self.background = np.array([[[0, 0, 0, 255]]], np.uint8)
        self.camera = Camera(np.array([0.0, 0, 100]), np.diag([1.0, 1, -1]), 1, orthographic=True)

    def look(self, position, target=(0, 0, 0), zoom=80):
        forward = np.subtract(target, position) / np.linalg.norm(np.subtract(target, position))
        right = np.cross(forward, (0, 1, 0)) / np.linalg.norm(np.cross(forward, (0, 1, 0)))
        self.camera = Camera(
            np.array(position, float), np.array([right, np.cross(right, forward), forward]), zoom
        )

    def pixel_of(self, point):
        """Row and column, in perspective."""
        right, up, depth = self.camera.axes @ (np.array(point) - self.camera.position)
        zoom = self.camera.zoom / depth
        return int(self.size[1] / 2 - up * zoom), int(self.size[0] / 2 + right * zoom)

    def add(self, mesh, color=(1, 1, 1, 1), material=UNLIT, **place):
        meshes = MeshSet.pack([mesh if isinstance(mesh, Mesh) else getattr(shapes, mesh)()])
        zero, colors = np.zeros(1, int), linear_rgba(np.array([color], float))
        self.primitives.append(
            Instances(meshes, [material], zero, zero, placement(**place)[None], colors, self._order(1))
        )

    def discs(self, centers, radius, color=(1, 1, 1, 1), additive=False):
        count = len(centers)
        radii, colors = np.full(count, float(radius)), np.tile(np.array(color, float), (count, 1))
        self.primitives.append(
            Discs(np.array(centers, float), radii, colors, self._order(count), additive, True)
        )

    def line(self, points, width, color=(1, 1, 1, 1)):
        points, count = np.array(points, float), len(points) - 1
        widths, colors = np.full(count, float(width)), np.tile(np.array(color, float), (count, 1))
        previous = np.arange(count) - 1
        self.primitives.append(Lines(points[:-1], points[1:], widths, colors, self._order(count), previous))

    def snapshot(self):
        return Snapshot(
            self.size, self.camera, Texture(self.background), self.primitives, self.lights, self.fog
        )

    def draw(self, samples=4, premultiplied=False):
        return rasterize(build_draw_list(self.snapshot(), Scratch()), samples, premultiplied)

    def _order(self, count):
        return np.full(count, len(self.primitives))


@pytest.fixture
def stage():
    return Stage()
