"""FBX, through ufbx, which opens no other file unless asked to. Call `parse` only through `isolated`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.checks import check_count
from render3d.models.imported.scene import (
    OTHER_UV_SETS,
    CornerValues,
    ImportedMap,
    ImportedMaterial,
    ImportedMesh,
    ImportedScene,
)
from render3d.numeric.arrays import Floats, Ints

if TYPE_CHECKING:
    from render3d.image.texture import Wrap

_WRAPS: "tuple[Wrap, Wrap]" = ("repeat", "clamp")
_IGNORED = {
    "anim_curves": "animation",
    "cache_deformers": "geometry caches",
    "cameras": "cameras",
    "lights": "lights",
    "line_curves": "curves",
    "nurbs_curves": "curves",
    "nurbs_surfaces": "NURBS surfaces",
}
_OTHER_MAPS = {
    "opacity": "separate opacity",
    "transmission_color": "separate opacity",
    "roughness": "roughness",
}
_OTHER_MAPS |= {"metalness": "metalness", "specular_color": "specular", "ambient_occlusion": "occlusion"}
_OTHER_MAPS |= {"displacement_map": "displacement"}
_KEPT: list[object] = []


class _Kept:
    """One of ufbx's objects. The binding miscounts references, and crashes if one is ever released."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def __getattr__(self, name: str) -> Any:
        return _keep(getattr(self.target, name))

    def items(self) -> list[Any]:
        return [_keep(self.target[number]) for number in range(len(self.target))]


def _keep(value: Any) -> Any:
    _KEPT.append(value)
    is_native = type(value).__module__.startswith("ufbx") and not isinstance(value, tuple | int)
    return _Kept(value) if is_native else value


def parse(data: bytes) -> ImportedScene:
    import ufbx

    found = _keep(
        ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.axes_right_handed_y_up,
            target_unit_meters=1.0,
            evaluate_skinning=True,
            use_blender_pbr_material=True,
            index_error_handling=ufbx.IndexErrorHandling.CLAMP,
        )
    )
    metadata = found.metadata
    is_blender = metadata.exporter in (ufbx.Exporter.BLENDER_BINARY, ufbx.Exporter.BLENDER_ASCII)
    scene = ImportedScene("ASCII FBX" if metadata.ascii else "binary FBX", "y", is_blender)
    scene.ignored += [what for name, what in _IGNORED.items() if len(getattr(found, name).target)]
    if any(each.type == ufbx.WarningType.INDEX_CLAMPED for each in metadata.warnings.items()):
        scene.ignored.append("indices that are out of range")
    materials: dict[int, ImportedMaterial] = {}
    meshes: dict[tuple[int, ...], ImportedMesh] = {}
    for node in found.nodes.items():
        if not (mesh := node.mesh) or not mesh.num_indices or not _is_shown(node):
            continue
        own = [each.typed_id for each in node.materials.items()]
        for number, each in zip(own, node.materials.items(), strict=True):
            if number not in materials:
                materials[number] = _material(each, scene)
        if (key := (mesh.typed_id, *own)) not in meshes:
            meshes[key] = _mesh(mesh, [materials[number] for number in own])
            if _uses_later_uv_set(node):
                scene.ignored.append(OTHER_UV_SETS)
        # A skin's vertices are already in the world.
        matrix = np.array(node.geometry_to_world).T if mesh.skinned_is_local else np.eye(3, 4)
        scene.placed.append((scene.add_node(-1, matrix), meshes[key]))
    return scene


def _is_shown(node: Any) -> bool:
    """Whether it is visible and, in a group of levels of detail, the first."""
    while parent := node.parent:
        is_level = parent.attrib_type.name == "LOD_GROUP"
        if not node.visible or (is_level and parent.children.items()[0].typed_id != node.typed_id):
            return False
        node = parent
    return True


def _uses_later_uv_set(node: Any) -> bool:
    names = [each.name for each in node.mesh.uv_sets.items()]
    return any(
        slot.texture.uv_set in names[1:] and slot.texture.uv_set != names[0]
        for material in node.materials.items()
        for slot in material.textures.items()
    )


def _integers(values: Any) -> Ints:
    return np.fromiter(values.target, np.int64, len(values.target))


def _rows(values: Any) -> Floats:
    return np.array(memoryview(values.target))


def _mesh(mesh: Any, materials: list[ImportedMaterial]) -> ImportedMesh:
    def by_corner(attribute: Any) -> CornerValues | None:
        if not attribute.exists or not len(attribute.values.target):
            return None
        return CornerValues(_rows(attribute.values), _integers(attribute.indices))

    check_count(mesh.num_triangles, MAX_MODEL_ELEMENTS, "triangles")
    chosen = _integers(mesh.face_material)
    return ImportedMesh(
        _rows(mesh.skinned_position.values),
        _integers(mesh.skinned_position.indices),
        np.array(memoryview(mesh.faces.target)[:])[:, 1].astype(np.int64),
        [*materials, None],
        np.minimum(chosen, len(materials)) if len(chosen) else None,
        by_corner(mesh.skinned_normal),
        by_corner(mesh.vertex_uv),
        by_corner(mesh.vertex_color),
    )


def _material(material: Any, scene: ImportedScene) -> ImportedMaterial:
    pbr, fbx, is_physical = material.pbr, material.fbx, material.features.pbr.enabled
    color_map, normal_map = _map(pbr.base_color, scene), _map(pbr.normal_map, scene)
    for name, what in _OTHER_MAPS.items():
        other = _map(getattr(pbr, name), scene)
        if other and not (color_map and other.name == color_map.name and "opacity" in what):
            scene.ignored.append(f"{what} maps")
    if (bump := _map(fbx.bump, scene)) and not _map(fbx.normal_map, scene) and not is_physical:
        scene.ignored.append("bump maps")
        normal_map = None if normal_map == bump else normal_map
    glow = _number(pbr.emission_factor, 1)
    is_glossy = is_physical or (any(fbx.specular_color.value_vec4[:3]) and _number(fbx.specular_factor, 1))
    return ImportedMaterial(
        material.name,
        tuple(pbr.base_color.value_vec4[:3]) if pbr.base_color.has_value else (0.8, 0.8, 0.8),
        _number(pbr.opacity, _opacity(material)) or 1,  # exporters disagree on whether 0 is clear or solid
        tuple(glow * value for value in pbr.emission_color.value_vec4[:3]),
        _number(pbr.metalness, 0),
        _number(pbr.roughness, 1) if is_glossy else 1,
        color_map,
        normal_map,
        _map(pbr.emission_color, scene) if glow else None,
    )


def _number(slot: Any, default: float) -> float:
    return float(slot.value_vec4[0]) if slot.has_value else default


def _opacity(material: Any) -> float:
    """Exporters split transparency between a factor and a colour, each its own way. Most add "Opacity"."""
    for each in material.props.props.items():
        if each.name == "Opacity":
            return float(each.value_vec4[0])
    fbx = material.fbx
    return 1 - _number(fbx.transparency_factor, 0) * _number(fbx.transparency_color, 1)


def _map(slot: Any, scene: ImportedScene) -> ImportedMap | None:
    if not slot.texture or not (layers := slot.texture.file_textures.items()):
        return None
    if len(layers) > 1:
        scene.ignored.append("layered textures")
    texture = layers[0]
    name = texture.relative_filename or texture.absolute_filename
    if not name and not texture.content:
        return None
    (a, d, _), (b, e, _), _, (c, f, _) = texture.texture_to_uv
    wrap = _WRAPS[texture.wrap_u], _WRAPS[texture.wrap_v]
    transform = (a, b, c, d, e, f) if texture.has_uv_transform else (1, 0, 0, 0, 1, 0)
    return ImportedMap(name, bytes(texture.content), wrap, transform=transform)
