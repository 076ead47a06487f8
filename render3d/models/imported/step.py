"""STEP, which Open CASCADE tessellates into a GLB, in millimetres."""

import re
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from render3d.models.checks import ModelError
from render3d.models.content import Content, Shape, SurfaceMaterial
from render3d.models.files import ModelFiles
from render3d.models.gltf.reader import read as read_gltf
from render3d.models.imported.opencascade import tessellate
from render3d.models.imported.scene import SATIN
from render3d.models.isolation import isolated, require_extra
from render3d.models.parsing.text import utf8_text
from render3d.models.posing.rig import Rig
from render3d.models.storage import HeldModel
from render3d.shading.material import Material, Pbr

_MILLIMETRES_A_METRE = 1000
# Open CASCADE says nothing of what it leaves out, so the names of the file's entities must tell.
_IGNORED = {
    rb"GEOMETRIC_(?:CURVE_)?SET|(?:EDGE|SHELL)_BASED_WIREFRAME_MODEL": "bare curves and points",
    rb"DRAUGHTING_CALLOUT|(?:DRAUGHTING_|TESSELLATED_)?ANNOTATION_(?:CURVE_|TEXT_)?OCCURRENCE": "annotations",
}
_FACE = rb"ADVANCED_FACE|FACE_SURFACE"


def read(files: ModelFiles) -> Content:
    require_extra("cascadio", "step", "STEP")
    text = utf8_text(files.read())
    if b"ISO-10303-21" not in text[:4096]:
        raise ModelError('not a STEP file: it does not start with "ISO-10303-21"')
    if b"END-ISO-10303-21" not in text:
        raise ModelError('truncated: it does not end with "END-ISO-10303-21"')
    glb, has_references = isolated("STEP", len(text), tessellate, text)
    if has_references:
        files.ignore("the other files that it refers to")
    if b'"POSITION"' not in glb:
        cause = "its parts are in other files" if has_references else "it has no surfaces, or is damaged"
        raise ModelError(f"nothing to draw: {cause}")
    files.storage, storage = HeldModel(files.path, glb), files.storage
    try:
        content = read_gltf(files)
    finally:
        files.storage = storage
    for names, what in _IGNORED.items():
        if _count_entities(names, text):
            files.ignore(what)
    faces = _count_entities(_FACE, text)
    meshed = sum(map(_count_faces, {each.shape for each in content.placements}))
    if meshed < faces:
        files.ignore(f"{faces - meshed:,} of its {faces:,} faces (they gave no triangles)")
    world = content.rig.world_matrices(content.rig.rest) * _MILLIMETRES_A_METRE
    rig = Rig.build(np.full(len(world), -1), content.rig.rest, dict(enumerate(world)))
    plain = cache(_plain)
    return Content("STEP", [replace(each, shape=plain(each.shape)) for each in content.placements], "z", rig)


def _count_entities(names: bytes, text: bytes) -> int:
    return len(re.findall(rb"=\s*(?:%b)\s*\(" % names, text))


def _count_faces(shape: Shape) -> int:
    """Each face is a run of triangles with vertices of its own, which follow those of the face before."""
    triangles = shape.mesh.faces
    highest_so_far = np.maximum.accumulate(triangles.max(axis=1))
    lowest_to_come = np.minimum.accumulate(triangles.min(axis=1)[::-1])[::-1]
    return 1 + int((highest_so_far[:-1] < lowest_to_come[1:]).sum())


def _plain(shape: Shape) -> Shape:
    """STEP gives only a colour, which glTF's defaults would make a rough metal."""
    return replace(shape, surface=_plain_surface(shape.surface.name, shape.surface.color))


@lru_cache(maxsize=1024)
def _plain_surface(name: str, color: tuple[float, ...]) -> SurfaceMaterial:
    return SurfaceMaterial(name, Material(pbr=Pbr(roughness=SATIN)), color)
