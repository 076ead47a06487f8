"""3MF, through lib3mf, in millimetres. Call `parse` only through `isolated`."""

import ctypes
import re
from functools import cache
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.archives import ZipContents
from render3d.models.checks import check_count, check_nesting
from render3d.models.imported.scene import (
    PLAIN,
    SATIN,
    CornerValues,
    ImportedMap,
    ImportedMaterial,
    ImportedMesh,
    ImportedScene,
)
from render3d.models.imported.slicers import SlicerSettings
from render3d.numeric.arrays import Floats, Ints

if TYPE_CHECKING:
    from render3d.image.texture import Wrap

# In the order of lib3mf's enumerations.
_MILLIMETRES = (0.001, 1, 10, 25.4, 304.8, 1000)
_WRAPS: "tuple[Wrap, ...]" = ("repeat", "mirror", "clamp", "clamp")
_BASE, _TEXTURE, _COLORS, _COMPOSITE, _LAYERS = range(1, 6)
_NEAREST = 2

_Address = tuple[bytes, bytes]  # an object's file in the package, and its id there
_NESTING_TAG = re.compile(rb"<(?:\w+:)?(object|component)\s([^<>]*)")
_NESTING_ATTRIBUTE = re.compile(rb"""\b(id|objectid|path)\s*=\s*["']/?([^"']*)""")


def parse(data: bytes) -> ImportedScene:
    import lib3mf

    scene, contents = ImportedScene("3MF", "z"), ZipContents(data)
    slicer = SlicerSettings(scene.ignored)
    nesting: dict[_Address, list[_Address]] = {}
    for name in contents.entries:
        text = contents.read(name)  # which also holds each entry to the size that it claims
        slicer.read(name, text)
        nesting |= _components(name.encode(), text) if name.lower().endswith(".model") else {}
    check_nesting(nesting, "components")  # lib3mf visits every copy as it reads
    Path("model.3mf").write_bytes(data)  # the binding would copy a buffer byte by byte
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(False)
    reader.ReadFromFile("model.3mf")
    objects = _Objects(model, scene, slicer)
    root = scene.add_node(-1, np.eye(3, 4) * _MILLIMETRES[model.GetUnit()])
    items = model.GetBuildItems()
    built: list[tuple[int, Floats]] = []
    while items.MoveNext():
        item = items.GetCurrent()
        built.append((item.GetObjectResource().GetUniqueResourceID(), _matrix(item.GetObjectTransform())))
    pending = [(root, resource, matrix) for resource, matrix in reversed(built)]
    while pending:
        parent, resource, matrix = pending.pop()
        node, (mesh, components) = scene.add_node(parent, matrix), objects.read(resource)
        scene.placed += [(node, mesh)] if mesh else []
        pending += [(node, *each) for each in reversed(components)]
    return scene


def _components(file: bytes, text: bytes) -> dict[_Address, list[_Address]]:
    """Those of each object in one of the package's model files."""
    found: dict[_Address, list[_Address]] = {}
    components: list[_Address] = []
    for tag, rest in _NESTING_TAG.findall(text):
        attributes = dict(_NESTING_ATTRIBUTE.findall(rest))
        if tag == b"object":
            components = found[file, attributes.get(b"id", b"")] = []
        else:
            components.append((attributes.get(b"path", file), attributes.get(b"objectid", b"")))
    return found


def _matrix(transform: Any) -> Floats:
    return np.array(transform.Fields, np.float64).T


def _array(owner: Any, function: str, count: int, dtype: str, width: int) -> NDArray[Any]:
    """One of lib3mf's arrays, straight from its C function: the binding makes an object of each element."""
    wrapper, values = owner._wrapper, np.zeros((count, width), dtype)
    call = getattr(wrapper.lib, f"lib3mf_{function}")
    wrapper.checkError(
        owner, call(owner._handle, count, ctypes.c_uint64(), values.ctypes.data_as(call.argtypes[-1]))
    )
    return values


def _rgba(color: Any) -> tuple[float, ...]:
    return color.Red / 255, color.Green / 255, color.Blue / 255, color.Alpha / 255


class _Objects:
    """A model's objects and their properties, each read once."""

    def __init__(self, model: Any, scene: ImportedScene, slicer: SlicerSettings) -> None:
        self._model, self._scene, self._slicer = model, scene, slicer
        self.read = cache(self._read)
        self._texture = cache(self._read_texture)

    def _read(self, resource: int) -> tuple[ImportedMesh | None, list[tuple[int, Floats]]]:
        found = self._model.GetResourceByID(resource)
        if found.IsComponentsObject():
            parts = list(map(found.GetComponent, range(found.GetComponentCount())))
            ids = [part.GetObjectResource().GetModelResourceID() for part in parts]
            printed = self._slicer.printed_components(found.GetModelResourceID(), ids)
            return None, [
                (part.GetObjectResource().GetUniqueResourceID(), _matrix(part.GetTransform()))
                for part in compress(parts, printed)
            ]
        if not found.IsMeshObject():
            self._scene.ignored.append("level sets")
            return None, []
        if found.BeamLattice().GetBeamCount():
            self._scene.ignored.append("beam lattices")
        return self._mesh(found) if found.GetTriangleCount() else None, []

    def _mesh(self, mesh: Any) -> ImportedMesh | None:
        check_count(count := mesh.GetTriangleCount(), MAX_MODEL_ELEMENTS, "triangles")
        positions = _array(mesh, "meshobject_getvertices", mesh.GetVertexCount(), "f4", 3)
        corners = _array(mesh, "meshobject_gettriangleindices", count, "i4", 3)
        properties = _array(mesh, "meshobject_getalltriangleproperties", count, "u4", 4)
        printed = self._slicer.printed_triangles(mesh.GetModelResourceID(), count)
        corners, properties = corners[printed].ravel(), properties[printed]
        if not printed.any():
            return None
        group, default, has_default = mesh.GetObjectLevelProperty()
        if has_default:
            properties[properties[:, 0] == 0] = group, default, default, default
        if not properties[:, 0].any():
            return ImportedMesh(positions, corners, np.full(len(properties), 3), [None])
        keys = properties[:, :1].astype(np.uint64) << np.uint64(32) | properties[:, 1:]
        used, choices = np.unique(keys.ravel(), return_inverse=True)
        looks = [self._look(*divmod(key, 2**32)) for key in used.tolist()]
        return self._with_looks(positions, corners, looks, choices)

    def _with_looks(
        self, positions: Floats, corners: Ints, looks: list["_Look"], choices: Ints
    ) -> ImportedMesh:
        materials = {each: number for number, each in enumerate(dict.fromkeys(look[0] for look in looks))}
        chosen = np.array([materials[material] for material, _, _ in looks])[choices[::3]]
        has_colors, has_uvs = (any(look[place] for look in looks) for place in (1, 2))
        colors = np.array([color or ((1, 1, 1, 1) if material else PLAIN) for material, color, _ in looks])
        return ImportedMesh(
            positions,
            corners,
            np.full(len(chosen), 3),
            list(materials),
            chosen,
            uvs=CornerValues(np.array([uv or (0, 0) for *_, uv in looks], float), choices)
            if has_uvs
            else None,
            colors=CornerValues(colors, choices) if has_colors else None,
        )

    def _look(self, resource: int, number: int) -> "_Look":
        """The material, colour and UV that a property gives a corner."""
        kind = self._model.GetPropertyTypeByID(resource) if resource else None
        if not kind:
            return None, None, None
        group = self._model.GetResourceByID(resource)
        if kind == _BASE:
            *color, alpha = _rgba(group.GetDisplayColor(number))
            return (
                ImportedMaterial(group.GetName(number), tuple(color), alpha or 1, roughness=SATIN),
                None,
                None,
            )
        if kind == _COLORS:
            return None, _rgba(group.GetColor(number)), None
        if kind == _TEXTURE:
            uv = group.GetTex2Coord(number)
            return self._texture(resource), None, (uv.U, uv.V)
        if kind == _COMPOSITE:
            bases, mixed = group.GetBaseMaterialGroup(), group.GetComposite(number)
            shares = [
                (each.MixingRatio, np.array(_rgba(bases.GetDisplayColor(each.PropertyID)))) for each in mixed
            ]
            total = sum(share for share, _ in shares) or 1
            return None, tuple(sum((share / total * color for share, color in shares), np.zeros(4))), None
        # Layers: the top one shows. One with no number takes its first property.
        top, numbers = group.GetLayerCount() - 1, group.GetMultiProperty(number)
        self._scene.ignored += ["the lower layers of multi-properties"] * (top > 0)
        layer = group.GetLayer(top).ResourceID
        first = self._model.GetResourceByID(layer).GetAllPropertyIDs
        return self._look(layer, numbers[top] if top < len(numbers) else first()[0])

    def _read_texture(self, group: int) -> ImportedMaterial:
        texture = self._model.GetResourceByID(group).GetTexture2D()
        attachment, (across, down) = texture.GetAttachment(), texture.GetTileStyleUV()
        name, data = attachment.GetPath(), bytes(attachment.WriteToBuffer())
        picture = ImportedMap(name, data, (_WRAPS[across], _WRAPS[down]), texture.GetFilter() == _NEAREST)
        return ImportedMaterial(name.rpartition("/")[2], color_map=picture)


_Look = tuple[ImportedMaterial | None, tuple[float, ...] | None, tuple[float, float] | None]
