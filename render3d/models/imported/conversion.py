"""An ImportedScene, checked and in the renderer's terms."""

from dataclasses import replace
from functools import cache

import numpy as np

from render3d.geometry.winding import paired_sides
from render3d.image.texture import TextureMap
from render3d.limits import MAX_MODEL_ELEMENTS, MAX_MODEL_PARTS
from render3d.models.checks import check_count, check_indices, check_numbers
from render3d.models.content import Content, Placement, SurfaceMaterial, default_surface, unit_normals
from render3d.models.files import ModelFiles
from render3d.models.imported.scene import ImportedMap, ImportedMaterial, ImportedMesh, ImportedScene
from render3d.models.parsing.assembly import Attribute, assemble, flipped_uvs, linear_colors, smooth_normals
from render3d.models.parsing.polygons import triangulate
from render3d.models.parsing.repairs import Vertices, facing_normals
from render3d.models.posing.rig import REST_NODE, Rig
from render3d.numeric.arrays import Floats, Ints
from render3d.shading.material import Material, Pbr


def as_content(scene: ImportedScene, files: ModelFiles) -> Content:
    for feature in scene.ignored:
        files.ignore(feature)
    faces = cache(lambda mesh: int(np.maximum(mesh.counts - 2, 1).sum()))
    check_count(
        sum(faces(mesh) for _, mesh in scene.placed), MAX_MODEL_ELEMENTS, "triangles, lines and points"
    )
    parts = cache(_Converter(scene, files).parts)
    check_count(sum(len(parts(mesh)) for _, mesh in scene.placed), MAX_MODEL_PARTS, "placed parts")
    placements = [replace(part, node=node) for node, mesh in scene.placed for part in parts(mesh)]
    matrices = check_numbers(np.array(scene.matrices, np.float64), "a transform")
    rest = np.tile(REST_NODE, len(matrices))
    rig = Rig.build(np.array(scene.parents, np.intp), rest, dict(enumerate(matrices)))
    return Content(scene.format, placements, scene.up, rig)


class _Converter:
    def __init__(self, scene: ImportedScene, files: ModelFiles) -> None:
        self._is_linear, self._files = scene.is_linear, files
        self._surface = cache(self._build_surface)

    def parts(self, mesh: ImportedMesh) -> list[Placement]:
        vertices = Vertices(mesh.positions, self._files)
        mesh = replace(mesh, positions=vertices.positions)
        check_indices(mesh.corners, len(mesh.positions), "a face")
        sound = vertices.sound(mesh.corners, mesh.counts)
        groups = [triangulate(mesh.positions, mesh.corners, mesh.counts)]
        for width in (2, 1):
            if len(polygons := np.flatnonzero(mesh.counts == width)):
                starts = (np.cumsum(mesh.counts) - mesh.counts)[polygons]
                groups.append((starts[:, None] + np.arange(width), polygons))
        if sound is not None:
            groups = [(corners[sound[polygons]], polygons[sound[polygons]]) for corners, polygons in groups]
        return [part for group in groups if len(group[0]) for part in self._assemble(mesh, *group)]

    def _assemble(self, mesh: ImportedMesh, corners: Ints, polygons: Ints) -> list[Placement]:
        """Shapes for the faces with these `corners`, which came from these `polygons`."""

        def attribute(values: Floats, choices: Ints | None) -> Attribute:
            if choices is None:
                return Attribute(values)
            return Attribute.merging_equal(values, check_indices(choices[corners], len(values), "a corner"))

        faces, attributes, sides = mesh.corners[corners], {}, None
        if mesh.colors:
            attributes["colors"] = attribute(self._colors(mesh.colors.values), mesh.colors.choices)
        if faces.shape[1] == 3:
            if (sides := paired_sides(mesh.positions, mesh.corners, mesh.counts)) is not None:
                sides = sides[polygons]
            if mesh.uvs:
                attributes["uvs"] = attribute(
                    check_numbers(flipped_uvs(mesh.uvs.values), "a UV"), mesh.uvs.choices
                )
            if mesh.normals and mesh.normals.values.any():
                own = attribute(unit_normals(mesh.normals.values), mesh.normals.choices)
                attributes["normals"] = facing_normals(mesh.positions, faces, own)
            else:
                attributes["normals"] = smooth_normals(mesh.positions, faces, sides)
        used, chosen = np.zeros(1, int), None
        if mesh.material_of_polygon is not None:
            used, chosen = np.unique(mesh.material_of_polygon[polygons], return_inverse=True)
        materials = [
            mesh.materials[number] for number in check_indices(used, len(mesh.materials), "a material")
        ]
        surfaces = [
            self._surface(each, "uvs" in attributes) if each else default_surface("colors" in attributes)
            for each in materials
        ]
        return assemble(mesh.positions, faces, attributes, surfaces, chosen, sides)

    def _colors(self, stored: Floats) -> Floats:
        # An alpha that is zero throughout was never filled in.
        stored = stored if stored[:, 3:].any() else stored[:, :3]
        colors = linear_colors(stored)
        if self._is_linear:
            colors[:, :3] = np.nan_to_num(stored[:, :3]).clip(0, 1)
        return colors

    def _build_surface(self, source: ImportedMaterial, has_uvs: bool) -> SurfaceMaterial:
        maps = source.color_map, source.emissive_map, source.normal_map
        if not has_uvs and any(maps):
            self._files.ignore("textures on parts with no UVs")
        color_map, emissive_map, normal_map = (
            self._map(each, stored=number == 2) if each and has_uvs else None
            for number, each in enumerate(maps)
        )
        color, (red, green, blue) = self._colors(np.array([source.color, source.emissive]))[:, :3].tolist()
        opacity, metallic, roughness = (
            np.nan_to_num([source.opacity, source.metallic, source.roughness], nan=1).clip(0, 1).tolist()
        )
        # In these formats a texture takes the place of its colour, which is left for viewers that show none.
        if color_map or (source.color_map and not any(color)):
            color = [1, 1, 1]
        pbr = Pbr(metallic, roughness, normal_map=normal_map)
        material = Material(
            color_map=color_map,
            pbr=None if pbr == Pbr() else pbr,
            emissive=(1, 1, 1) if emissive_map else (red, green, blue),
            emissive_map=emissive_map,
        )
        return SurfaceMaterial(source.name, material, (*color, opacity))

    def _map(self, source: ImportedMap, stored: bool) -> TextureMap | None:
        if source.data:
            texture = self._files.decode(source.data, f"texture {source.name!r}", upright=True, stored=stored)
        else:
            texture = self._files.texture(source.name, stored=stored)
        if not texture:
            return None
        a, b, c, d, e, f = check_numbers(np.array(source.transform, float), "a texture's transform").tolist()
        flipped = a, -b, b + c, -d, e, 1 - e - f
        return TextureMap(texture, source.wrap, "nearest" if source.nearest else "linear", 0, flipped)
