"""One colour for each face, or part of a face, by the formulas that both rasterizers share."""

from typing import NamedTuple

import numpy as np

from render3d.image.color import to_srgb
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.pipeline.drawlist import COLOR, NORMAL
from render3d.raster.pillow.pieces import NEARNESS, X, Y, middle
from render3d.raster.pillow.shapes import Shapes
from render3d.shading.ibl.octahedral import irradiance
from render3d.shading.lens import Lens, fogged, position_at
from render3d.shading.lights import POINT, ViewLight, matte_strength
from render3d.shading.tone import neutral
from render3d.shading.vectors import Vector, rotated, saturate, scaled, unit_vector


class Shade(NamedTuple):
    """The light and fog that turn a texture's colour into the one shown. Pieces are the last axis."""

    reflected: Floats  # (3, n): the surface's colour times its light
    emission: Floats  # (3, n)
    transmittance: Floats  # what the fog lets through
    inscatter: Floats  # (3, n): what the fog adds
    opacity: Floats
    coverage: Floats  # the vertices' alpha
    cutoff: Floats  # the alpha below which nothing shows and from which all does; NaN to blend

    def take(self, index: Ints) -> "Shade":
        return Shade(*(values.take(index, axis=-1) for values in self))

    def color(self) -> Floats:
        """sRGB (3, n), where the texture is white."""
        return to_srgb(saturate(self.reflected + self.emission)) * self.transmittance + self.inscatter

    def alpha(self) -> Floats:
        return opacity(self.coverage, self.cutoff, self.opacity)


def opacity(coverage: Floats, cutoff: Floats, own: Floats) -> Floats:
    return own * np.where(np.isnan(cutoff), coverage, coverage >= cutoff)


class Shader:
    """Flat shading of faces, and fog."""

    def __init__(self, shapes: Shapes) -> None:
        draw_list, faces = shapes.draw_list, shapes.faces
        self._shapes, self._lens = shapes, Lens.read(draw_list.lens)
        self._lights = [ViewLight.read(draw_list.lights[n:]) for n in range(len(draw_list.lights))]
        materials, runs = draw_list.triangles.materials, draw_list.triangles.runs
        self._unlit = np.array([each.shading == "unlit" for each in materials], bool)
        self._textured = np.array([each.color_map is not None for each in materials], bool)
        self._emission = np.array([each.emissive for each in materials], np.float32).reshape(-1, 3).T
        cutoffs = [
            {"blend": np.nan, "opaque": 0}.get(each.alpha_mode, each.alpha_cutoff) for each in materials
        ]
        self._cutoff = np.array(cutoffs, np.float32)
        self.additive: Bools = np.array([each.blend == "add" for each in materials], bool)[faces.material]

        self._tint = runs["color"].T.take(faces.run, axis=1)
        self._coverage = np.ones(len(faces), np.float32)
        if (colored := (runs["has_colors"] > 0)[faces.run]).any():
            colors = np.where(colored, self._averaged(COLOR, 4), 1)
            self._tint[:3] *= colors[:3]
            self._coverage = colors[3]
        smooth = np.array([each.shading == "smooth" for each in materials], bool)
        self._normals = self._face_normals((smooth[runs["material"]] & (runs["has_normals"] > 0))[faces.run])

    def varying(self) -> Bools:
        """The faces whose colour may change from place to place."""
        point_lit = any(light.kind == POINT for light in self._lights)
        lit: Bools = ~self._unlit[self._shapes.faces.material]
        return (lit & point_lit) | self.foggy

    def shade(self, face: Ints, points: Floats) -> Shade:
        """The shade of faces at points (3, n) on the canvas."""
        material, tint = self._shapes.faces.material[face], self._tint.take(face, axis=1)
        x, y, z = self._position(points).astype(np.float32)
        nx, ny, nz = self._normals.take(face, axis=1)
        light = np.zeros((3, len(face)), np.float32)
        for source in self._lights:
            light += source.color[:, None] * matte_strength(source, (nx, ny, nz), (x, y, z))
        if (environment := self._shapes.draw_list.environment) is not None:
            sky_map = environment.sky.map(1.0, environment.color)
            light += np.array(irradiance(sky_map, rotated(environment.rotation, (nx, ny, nz))), np.float32)
        unlit = self._unlit[material]
        reflected, emission = tint[:3] * np.where(unlit, 1, light), self._emission.take(material, axis=1)
        if self._lens.exposure != 1 or self._lens.neutral_tone:
            gain = np.where(unlit, 1, self._tone_gain(reflected + emission, self._textured[material]))
            reflected, emission = reflected * gain, emission * gain

        transmittance, inscatter = self.fog(points, self.additive[face])
        return Shade(
            reflected,
            emission,
            transmittance,
            inscatter,
            tint[3],
            self._coverage[face],
            self._cutoff[material],
        )

    def _tone_gain(self, light: Floats, textured: Bools) -> Floats:
        """The factor by which exposure and tone scale a face's light. A texture counts as a light grey."""
        exposure: float = self._lens.exposure
        if not self._lens.neutral_tone:
            return np.full_like(light, exposure)
        red, green, blue = typical = np.maximum(light * np.where(textured, np.float32(0.6), 1), 1e-20)
        gain: Floats = np.array(neutral(scaled((red, green, blue), exposure))) / typical
        return gain

    @property
    def foggy(self) -> bool:
        return bool(self._lens.foggy)

    def fog(self, points: Floats, additive: Bools) -> tuple[Floats, Floats]:
        """At points on the canvas: the share left of a colour, and the colour (3, n) that is added."""
        ones = np.ones(points.shape[1], np.float32)
        if not self.foggy:
            return ones, np.zeros((3, len(ones)), np.float32)
        x, y, z = self._position(points).astype(np.float32)
        white: Vector = (ones, ones, ones)
        inscatter = np.array(fogged(self._lens, scaled(white, 0), (x, y, z), False))
        inscatter[:, additive] = 0
        return fogged(self._lens, white, (x, y, z), True)[0], inscatter

    def _position(self, points: Floats) -> Floats:
        scale = self._shapes.scale
        return np.array(position_at(self._lens, points[X] / scale, points[Y] / scale, points[NEARNESS]))

    def _averaged(self, row: int, count: int) -> Floats:
        attributes = self._shapes.draw_list.triangles.attributes[row : row + count]
        return middle(attributes.take(self._shapes.faces.vertices, axis=1))

    def _face_normals(self, smooth: Bools) -> Floats:
        """Unit normals (3, n) on the side that the eye sees: the vertices' mean, or else the plane's."""
        faces = self._shapes.faces
        normals = np.zeros((3, len(faces)), np.float32)
        if smooth.any():
            np.copyto(normals, self._averaged(NORMAL, 3), where=smooth)
        flat = np.flatnonzero(~normals.any(axis=0))
        place = self._position(faces.corners[:3].take(flat, axis=2))
        (ax, ay, az), (bx, by, bz) = place[:, 1] - place[:, 0], place[:, 2] - place[:, 0]
        across = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
        normals[:, flat] = across / np.maximum(np.abs(across).max(axis=0), 1e-300)
        x, y, z = normals * np.where(faces.area < 0, np.float32(1), np.float32(-1))
        return np.array(unit_vector((x, y, z)))
