"""A trimesh mesh, point cloud or scene as a model. Trimesh itself is not imported."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from render3d.errors import AssetError
from render3d.image.arrays import pixels_of
from render3d.image.texture import Texture, TextureMap, Wrap
from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.checks import ModelError, check_count, check_indices, check_numbers
from render3d.models.content import Content, Placement, SurfaceMaterial, default_surface, unit_normals
from render3d.models.model import Model
from render3d.models.parsing.assembly import (
    Attribute,
    assemble,
    flipped_uvs,
    linear_colors,
    smooth_normals,
    tiles,
)
from render3d.numeric.arrays import Floats
from render3d.shading.material import Material, Pbr

_PBR_MAPS = ("baseColor", "emissive", "metallicRoughness", "normal", "occlusion")


def read_trimesh(source: Any, name: Path) -> Model:
    """`name` is what messages call it."""
    try:
        return Model(Content("trimesh", list(_Reader().placements(source))), [name], [], [])
    except ModelError as fault:
        raise AssetError(f"{name}: {fault}") from None


class _Reader:
    def __init__(self) -> None:
        self._textures: dict[int, tuple[object, Texture]] = {}  # by the image's id, which holding it keeps

    def placements(self, source: Any) -> Iterator[Placement]:
        if not hasattr(source, "geometry"):
            yield from self._geometry(source)
            return
        copies: dict[str, list[Floats]] = {}
        for node in source.graph.nodes_geometry:
            matrix, geometry = source.graph[node]
            copies.setdefault(geometry, []).append(np.asarray(matrix, np.float64)[:3])
        for geometry, matrices in copies.items():
            placed = check_numbers(np.array(matrices), "a transform")
            yield from (replace(each, copies=placed) for each in self._geometry(source.geometry[geometry]))

    def _geometry(self, mesh: Any) -> list[Placement]:
        if not hasattr(mesh, "vertices") or np.shape(mesh.vertices)[1:] != (3,):
            if getattr(mesh, "is_empty", False):
                return []
            raise ModelError(f"expected a trimesh mesh, point cloud or scene, not a {type(mesh).__name__}")
        positions = check_numbers(np.array(mesh.vertices, np.float64), "a vertex")
        visual: Any = getattr(mesh, "visual", None)
        attributes = {}
        if hasattr(mesh, "entities"):  # a path
            faces = np.array(mesh.vertex_nodes, np.intp).reshape(-1, 2)
        elif hasattr(mesh, "faces"):
            faces = np.array(mesh.faces, np.intp).reshape(-1, 3)
        else:
            faces = np.arange(len(positions))[:, None]
        check_count(len(faces), MAX_MODEL_ELEMENTS, "faces")
        check_indices(faces, len(positions), "a face")
        if faces.shape[1] == 3 and len(faces):
            # Asking for them would have trimesh make normals that round every crease.
            given = "vertex_normals" in getattr(mesh, "_cache", ())
            attributes["normals"] = (
                Attribute(unit_normals(np.array(mesh.vertex_normals)))
                if given
                else smooth_normals(positions, faces)
            )
        kind, surface = getattr(visual, "kind", None), None
        if kind == "face":
            own = np.arange(len(faces))[:, None]
            attributes["colors"] = Attribute.merging_equal(_linear(visual.face_colors), own)
        elif kind == "vertex" and len(visual.vertex_colors):
            attributes["colors"] = Attribute(_linear(visual.vertex_colors))
        elif kind == "texture":
            if visual.uv is not None and len(visual.uv):
                attributes["uvs"] = Attribute(flipped_uvs(np.array(visual.uv, np.float32)[:, :2]))
            if (colors := visual.vertex_attributes.get("color")) is not None:  # glTF's, which are linear
                attributes["colors"] = Attribute(_fractions(colors).astype(np.float32))
            surface = self._surface(
                visual.material, attributes["uvs"].values if "uvs" in attributes else None
            )
        for name, (values, choices) in attributes.items():
            if choices is None and len(values) != len(positions):
                raise ModelError(f"it has {len(values):,} {name} for {len(positions):,} vertices")
        return assemble(positions, faces, attributes, [surface or default_surface("colors" in attributes)])

    def _surface(self, source: Any, uvs: Floats | None) -> SurfaceMaterial:
        wrap: Wrap = "repeat" if uvs is not None and tiles(uvs) else "clamp"

        def texture_map(image: Any) -> TextureMap | None:
            if image is None or uvs is None:
                return None
            if id(image) not in self._textures:
                self._textures[id(image)] = image, Texture(pixels_of(image))
            return TextureMap(self._textures[id(image)][1], (wrap, wrap))

        name = str(getattr(source, "name", None) or "")
        if hasattr(source, "materials"):
            raise ModelError("a mesh with several materials must be split into one for each")
        if not hasattr(source, "baseColorFactor"):
            # Beneath an image, trimesh's default grey would only darken it.
            color_map = texture_map(source.image)
            is_default = color_map is not None and tuple(source.diffuse) == (102, 102, 102, 255)
            color = (1, 1, 1, 1) if is_default else tuple(_linear([source.diffuse])[0].tolist())
            return SurfaceMaterial(name, Material(color_map=color_map), color)

        def factor(key: str, default: Any) -> Any:
            return default if (value := getattr(source, key)) is None else value

        base, emissive, metal, normal, occlusion = (
            texture_map(getattr(source, f"{role}Texture")) for role in _PBR_MAPS
        )
        red, green, blue = map(float, factor("emissiveFactor", (0, 0, 0)))
        metallic, roughness = (float(factor(key, 1)) for key in ("metallicFactor", "roughnessFactor"))
        material = Material(
            color_map=base,
            double_sided=bool(source.doubleSided),
            alpha_mode=factor("alphaMode", "OPAQUE").lower(),
            alpha_cutoff=float(factor("alphaCutoff", 0.5)),
            pbr=Pbr(metallic, roughness, metal, normal, occlusion_map=occlusion),
            emissive=(red, green, blue),
            emissive_map=emissive,
        )
        red, green, blue, alpha = _fractions([factor("baseColorFactor", (1.0,) * 4)])[0].tolist()
        return SurfaceMaterial(
            name, material, (red, green, blue, 1 if material.alpha_mode == "opaque" else alpha)
        )


def _fractions(colors: Any) -> Floats:
    """RGBA from 0 to 1, from rows of floats or of unsigned whole numbers."""
    values = np.asarray(colors)
    rgba = np.ones((len(values), 4))
    rgba[:, : values.shape[1]] = values / (
        1 if values.dtype.kind == "f" else 65535 if values.dtype == np.uint16 else 255
    )
    return np.clip(np.nan_to_num(rgba), 0, 1)


def _linear(colors: Any) -> Floats:
    return linear_colors(_fractions(colors))
