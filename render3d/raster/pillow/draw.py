"""The rasterizer's entry points."""

import math

import numpy as np
from PIL import Image

from render3d.numeric.arrays import Pixels
from render3d.pipeline.drawlist import DrawList
from render3d.primitives import Instances
from render3d.raster.pillow.core import as_inks
from render3d.raster.pillow.paint.painter import Painter
from render3d.raster.pillow.plan import plan_painting
from render3d.raster.pillow.shapes import gather
from render3d.raster.pillow.texture.ripmap import ripmap_of
from render3d.shading.material import Pbr
from render3d.snapshot import Snapshot

_STRIP_SAMPLES = 2**20


# Slopes of level sides and the like are infinite, in lanes that are never chosen.
@np.errstate(all="ignore")
def rasterize(draw_list: DrawList, samples: int, premultiplied: bool = False) -> Pixels:
    """A fresh frame. If it is `premultiplied`, added light may exceed alpha."""
    width, height = draw_list.size
    # Discs have soft rims of their own.
    scale = math.isqrt(samples) if len(draw_list.triangles.runs) or len(draw_list.strokes) else 1
    painter = Painter(plan_painting(gather(draw_list, scale)))
    background = ripmap_of(draw_list.background, with_alpha=True).inks(0, 0)
    frame = np.empty((height, width, 4), np.uint8)
    rows = max(_STRIP_SAMPLES // (width * scale * scale), 1)
    for top in range(0, height, rows):
        strip = frame[top : top + rows]
        as_inks(strip)[:] = background if len(background) == 1 else background[top : top + rows]
        painter.paint(as_inks(strip), top)
        if not (premultiplied or draw_list.background.opaque):
            strip[:] = _unpremultiplied(strip)
    return frame


def left_out(snapshot: Snapshot) -> set[str]:
    """The features that the snapshot asks for and this rasterizer does not draw."""
    features = {"shadows"} if snapshot.ground or any(light.shadows for light in snapshot.lights) else set()
    # The default studio is nothing that the scene asked for.
    if snapshot.environment and not snapshot.environment.follows_camera:
        features.add("the environment's shadows and reflections")
    if snapshot.ground and snapshot.ground.reflection:
        features.add("the ground's reflection")
    lens = {"bloom": snapshot.bloom, "depth of field": snapshot.camera.aperture}
    features |= {name for name, amount in lens.items() if amount}
    for batch in snapshot.primitives:
        for material in batch.materials if isinstance(batch, Instances) else ():
            if (pbr := material.pbr) is None or material.shading == "unlit":
                continue
            asked = {
                "metallic and roughness": pbr.metallic > 0 or pbr.roughness < 1,
                "metallic-roughness maps": pbr.metallic_roughness_map is not None,
                "normal maps": pbr.normal_map is not None,
                "occlusion maps": pbr.occlusion_map is not None,
                "ior": pbr.ior != Pbr.ior,
                "specular": pbr.specular,
                "specular-glossiness": pbr.specular_glossiness,
                "clearcoat": pbr.clearcoat,
                "sheen": pbr.sheen,
                "iridescence": pbr.iridescence,
                "anisotropy": pbr.anisotropy,
                "transmission": pbr.transmission,
                "dispersion": pbr.transmission and pbr.transmission.dispersion,
                "diffuse transmission": pbr.diffuse_transmission,
                "volume": pbr.volume,
            }
            features |= {name for name, wanted in asked.items() if wanted}
    return features


def _unpremultiplied(pixels: Pixels) -> Pixels:
    """Pixels with straight alpha. Added light becomes as opaque as it must be to show."""
    covering = pixels.copy()
    for channel in range(3):
        np.maximum(covering[..., 3], pixels[..., channel], out=covering[..., 3])
    size = pixels.shape[1], pixels.shape[0]
    return np.asarray(Image.frombytes("RGBa", size, covering).convert("RGBA"))
