"""Small scenes in photo quality, and their pixels as linear light."""

from dataclasses import replace

import numpy as np

import render3d
from render3d.numeric.scratch import Scratch
from render3d.post.request import FrameRequest
from render3d.render.rasterizing import Photo, Rasterizer
from render3d.snapshot import Environment
from tests.raster.depth.pbr.physical import changed

FLOOR = {"type": "plane", "size": 200, "rotation": [-90, 0, 0], "material": {"color": "white"}}
MIRROR = {"color": "white", "metallic": 1, "roughness": 0}
GLASS = {"color": "white", "transmission": 1, "thickness": 1}
SUN = {"type": "sun", "direction": [0, -1, 0]}


def from_above(width, height=0.5, x=0):
    """A camera that may stand under what shades or lights the floor. +X is to the right."""
    return {"position": [x, height, 0], "direction": [0, -1, 0], "up": [0, 0, -1], "ortho": width}


def from_front(height, distance=5):
    return {"position": [0, 0, distance], "direction": [0, 0, -1], "ortho": height}


def unlit(color, **keys):
    return {"shading": "unlit", "color": color, **keys}


def scene(*objects, **keys):
    plain = {"size": [32, 32], "tone": "none", "background": "black", "quality": "photo"}
    return plain | {"objects": list(objects), **keys}


def draw(source, frame=0, **options):
    return render3d.render_frame(render3d.load_scene(source, **options), frame, jobs=1).astype(int)


def draw_changed(source, panorama=None, order=0, **material):
    """With `material` laid over that of one object, and a panorama in the environment's place."""
    loaded = render3d.load_scene(source)
    snapshot = changed(loaded.snapshot(0), order, material)
    if panorama:
        snapshot = replace(snapshot, environment=Environment(panorama, np.eye(3), np.ones(3)))
    return draw_snapshot(snapshot, loaded.paths, loaded.samples, Scratch()).astype(int)


def draw_snapshot(snapshot, paths, samples, scratch, threads=1):
    shot = render3d.load_scene({"samples": samples})
    rasterizer = Rasterizer(shot)
    rasterizer._idle_scratch.append(scratch)
    request = FrameRequest(snapshot, 0, lambda time, shutter=None: snapshot)
    return rasterizer.draw(shot, request, threads, Photo(paths, lambda share: None)).color


def linear(pixels):
    values = np.asarray(pixels)[..., :3] / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def centers(count, width):
    """Of a row of pixels, in the world."""
    return ((np.arange(count) + 0.5) / count - 0.5) * width
