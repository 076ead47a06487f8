"""Small scenes with known pixels, and the arithmetic to check them, which borrows nothing from render3d."""

import numpy as np
import pytest
from PIL import Image

import render3d

both_rasterizers = pytest.mark.parametrize("raster", ["depth", "pillow"])
FLOOR = [-90, 0, 0]
HEAD_ON = {"type": "sun", "direction": [0, 0, -1]}


def scene(objects, size=(32, 32), **keys):
    """On black. By default a world unit is a pixel, and the origin is the frame's top left corner."""
    middle = [size[0] / 2, -size[1] / 2]
    camera = {"position": [*middle, 100], "direction": [0, 0, -1], "ortho": size[1]}
    return {"size": list(size), "background": "black", "camera": camera, "objects": objects, **keys}


def draw(objects, size=(32, 32), **keys):
    return render3d.render_frame(scene(objects, size, **keys), jobs=1).astype(int)


def unlit(color="white", **keys):
    return {"shading": "unlit", "color": color, **keys}


def at(x, y, z=0):
    """The world position of a point of the frame."""
    return [float(x), -float(y), float(z)]


def rectangle(left, top, width, height, material, z=0, **keys):
    position = at(left + width / 2, top + height / 2, z)
    return {"type": "plane", "size": [width, height], "position": position, "material": material, **keys}


def mesh(vertices, faces, material, **keys):
    vertices, faces = np.asarray(vertices, float).tolist(), np.asarray(faces).tolist()
    return {"type": "mesh", "vertices": vertices, "faces": faces, "material": material, **keys}


def discs(points, radius, color="white", **keys):
    still = {"spin": 0, "fade": 0}
    return {"type": "particles", "points": points, "radius": radius, "colors": [color], **still, **keys}


def line(points, width, color="white", **keys):
    return {"type": "lines", "points": points, "width": width, "material": {"color": color}, **keys}


def css(color):
    return "#" + "".join(f"{int(channel):02x}" for channel in color)


def save_image(path, pixels):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path)
    return str(path)


def decode(levels):
    """8-bit sRGB to linear light, by IEC 61966-2-1."""
    value = np.asarray(levels) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def encode(linear):
    value = np.clip(linear, 0, 1)
    return 255 * np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)


def unit(vectors):
    return np.asarray(vectors) / np.linalg.norm(vectors, axis=-1, keepdims=True)


def pixel_centers(size):
    return np.meshgrid(np.arange(size[0]) + 0.5, np.arange(size[1]) + 0.5)


def centroid(weights):
    x, y = pixel_centers(weights.shape[::-1])
    return np.array([(weights * x).sum(), (weights * y).sum()]) / weights.sum()


class Eye:
    """A pinhole camera: its scene keys, and where its rays go."""

    def __init__(self, position, target=(0, 0, 0), focal_length=40, size=(48, 32)):
        self.position, self.size, self.focal_length = np.array(position, float), size, focal_length
        forward = unit(np.subtract(target, position))
        right = unit(np.cross(forward, (0, 1, 0)))
        self.axes = np.array([right, np.cross(forward, right), forward])
        self.keys = {
            "position": self.position.tolist(),
            "look_at": np.array(target, float).tolist(),
            "focal_length": focal_length,
        }

    def draw(self, objects, camera=(), **keys):
        return draw(objects, self.size, camera=self.keys | dict(camera), **keys)

    def project(self, point):
        right, down, depth = self.axes @ (np.array(point) - self.position)
        return np.array(self.size) / 2 + np.array([right, down]) * self.focal_length / depth

    def pixel(self, point):
        return tuple(self.project(point).astype(int)[::-1])

    def hits(self, normal, offset=0):
        """Where each pixel's ray meets a plane, and the depth there, which is negative behind the eye."""
        x, y = pixel_centers(self.size)
        across = [x - self.size[0] / 2, y - self.size[1] / 2, np.full_like(x, self.focal_length)]
        rays = np.stack(across, axis=-1) @ self.axes / self.focal_length
        depth = (offset - self.position @ normal) / (rays @ normal)
        return self.position + rays * depth[..., None], depth


def assert_near(actual, expected, levels=1.0):
    np.testing.assert_allclose(actual, np.broadcast_to(expected, np.shape(actual)), rtol=0, atol=levels)
