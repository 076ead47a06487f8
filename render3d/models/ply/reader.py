"""What PLY's customary element and property names mean."""

import numpy as np

from render3d.errors import log
from render3d.geometry.winding import paired_sides
from render3d.image.texture import TextureMap, Wrap
from render3d.models.checks import ModelError, check_indices, check_numbers
from render3d.models.content import Content, Placement, SurfaceMaterial, default_surface, unit_normals
from render3d.models.files import ModelFiles
from render3d.models.parsing.assembly import (
    Attribute,
    assemble,
    flipped_uvs,
    linear_colors,
    smooth_normals,
    tiles,
)
from render3d.models.parsing.clouds import point_cloud
from render3d.models.parsing.polygons import strips, triangulate
from render3d.models.parsing.repairs import Vertices, facing_normals
from render3d.models.ply.elements import read_elements
from render3d.models.ply.header import INDEX_NAMES, Element, PlyFile
from render3d.numeric.arrays import Floats, Ints
from render3d.shading.material import Material

_COLOR_NAMES = ("red green blue alpha", "diffuse_red diffuse_green diffuse_blue diffuse_alpha", "r g b a")
_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_FIRST_HARMONIC = 0.28209479177387814  # 1 / (2 sqrt(pi))


def read(files: ModelFiles) -> Content:
    ply = read_elements(files)
    for note in ply.notes:
        log.warning("%s: %s", files.path, note)
    present = {name: element for name, element in ply.elements.items() if element.count}
    if "vertex" not in present:
        raise ModelError("nothing to draw: it has no vertices")
    # A signalling NaN in the file must not raise a warning before the checks can name it.
    with np.errstate(invalid="ignore"):
        vertices = present["vertex"]
        positions = _columns(vertices, "x y z")
        if positions is None:
            raise ModelError("the vertices lack one of the properties x, y and z")
        colors = _colors(vertices)
        if colors is None:
            colors = _splat_colors(vertices, files)
        if faces := present.get("face") or present.get("tristrips"):
            placements = _surfaces(ply, files, faces, Vertices(positions, files), colors)
        elif "edge" in present:
            placements = _edges(present["edge"], Vertices(positions, files), colors)
        else:
            placements = point_cloud(positions, colors, files)
    return Content("ASCII PLY" if ply.encoding == "ascii" else "binary PLY", placements)


def _columns(element: Element, *choices: str) -> Floats | None:
    """The first of some sets of plain properties that the element has, side by side."""
    for names in map(str.split, choices):
        if all(name in element.columns and name not in element.lengths for name in names):
            columns = [element.columns[name] for name in names]
            return np.array(columns, np.result_type(np.float32, *columns)).T
    return None


def _colors(element: Element) -> Floats | None:
    for *rgb, alpha in map(str.split, _COLOR_NAMES):
        values = _columns(element, " ".join([*rgb, alpha]), " ".join(rgb))
        if values is None:
            continue
        for name, column in zip([*rgb, alpha], values.T, strict=False):
            kind, highest = element.properties[name].type, (column if name == alpha else values[:, :3]).max()
            if kind not in "fd" or highest > 2:
                column /= 65535 if highest > 255 else 255
        # An alpha that is zero throughout was never filled in.
        return linear_colors(values if values[:, 3:].any() else values[:, :3])
    return None


def _splat_colors(vertices: Element, files: ModelFiles) -> Floats | None:
    """The colours of Gaussian splats, averaged over all the sides that they can be seen from."""
    harmonics = _columns(vertices, "f_dc_0 f_dc_1 f_dc_2")
    if harmonics is None:
        return None
    if "scale_0" in vertices.columns:
        files.ignore("the sizes and shapes of Gaussian splats (each is a point)")
    colors = linear_colors(0.5 + _FIRST_HARMONIC * harmonics)
    if (logits := _columns(vertices, "opacity")) is not None:
        odds = 1 + np.nan_to_num(logits[:, 0]).astype(np.float64).clip(-30, 30) / 2**16
        for _ in range(16):  # the exponential, rounded alike on every CPU
            odds *= odds
        colors[:, 3] = odds / (1 + odds)
    return colors


def _whole(values: Floats | Ints, what: str) -> Ints:
    if values.dtype.kind == "f" and (np.rint(values) != check_numbers(values.astype(float), what)).any():
        raise ModelError(f"{what}: an index is not a whole number")
    return values.astype(np.int32 if np.can_cast(values.dtype, np.int32) else np.int64, copy=False)


def _surfaces(
    ply: PlyFile, files: ModelFiles, faces: Element, checked: Vertices, colors: Floats | None
) -> list[Placement]:
    positions, sides = checked.positions, None
    name = next((name for name in INDEX_NAMES if name in faces.lengths), None)
    if not name:
        raise ModelError(f"the faces have no list named {' or '.join(INDEX_NAMES)}")
    indices, counts = _whole(faces.columns[name], "a face"), faces.lengths[name]
    if faces.name == "tristrips":  # -1 starts a new strip
        kept = indices != -1
        ends = np.sort(np.append(np.flatnonzero(~kept), np.cumsum(counts)))
        indices, faces = check_indices(indices[kept], len(positions), "a strip"), Element("", 0)
        corners, owners = strips(np.diff(np.append(0, np.cumsum(kept))[ends], prepend=0))
        sound = checked.sound(indices[corners])
    else:
        corners, owners = triangulate(positions, check_indices(indices, len(positions), "a face"), counts)
        sound, sides = checked.sound(indices, counts), paired_sides(positions, indices, counts)
        sound = None if sound is None else sound.take(owners)
    if sound is not None:
        corners, owners = corners[sound], owners[sound]
    sides = None if sides is None else sides.take(owners)
    if not len(corners):
        return []
    triangles, vertices = indices[corners], ply.elements["vertex"]  # `take` would copy them as 64-bit first
    attributes = {}
    if uvs := _uvs(vertices, faces, counts, corners):
        attributes["uvs"] = uvs
    del indices, corners
    normals = _columns(vertices, "nx ny nz", "normal_x normal_y normal_z")
    has_normals = normals is not None and normals.any()
    attributes["normals"] = (
        facing_normals(positions, triangles, Attribute(unit_normals(normals)))
        if normals is not None and has_normals
        else smooth_normals(positions, triangles, sides)
    )
    files.expect_textures(ply.textures if uvs else ())
    textures = [files.texture(name) for name in ply.textures] if uvs else []
    if uvs and any(textures):
        wrap: Wrap = "repeat" if tiles(uvs.values) else "clamp"
        surfaces = [
            SurfaceMaterial(name, Material(color_map=TextureMap(texture, (wrap, wrap))))
            if texture
            else default_surface(False)
            for name, texture in zip(ply.textures, textures, strict=True)
        ]
        numbers, chosen = _columns(faces, "texnumber"), None
        if numbers is not None and len(surfaces) > 1:
            chosen = check_indices(
                np.maximum(_whole(numbers[:, 0], "texnumber"), 0), len(surfaces), "texnumber"
            )
            chosen = chosen.take(owners)
        return assemble(positions, triangles, attributes, surfaces, chosen, sides)
    face_colors = _colors(faces)
    # MeshLab writes both kinds, one of them filled with a single colour.
    if face_colors is not None and (colors is None or (_uniform(colors) and not _uniform(face_colors))):
        attributes["colors"] = Attribute.merging_equal(face_colors, owners[:, None])
    elif colors is not None:
        attributes["colors"] = Attribute(colors)
    return assemble(positions, triangles, attributes, [default_surface("colors" in attributes)], sides=sides)


def _uniform(colors: Floats) -> bool:
    return bool((colors == colors[0]).all())


def _uvs(vertices: Element, faces: Element, counts: Ints, corners: Ints) -> Attribute | None:
    if "texcoord" in faces.lengths and faces.lengths["texcoord"].any():
        mapped = faces.lengths["texcoord"] > 0
        if (faces.lengths["texcoord"] != 2 * counts * mapped).any():
            raise ModelError("inconsistent: a face's texcoord list needs two numbers for each vertex")
        uvs = np.zeros((int(counts.sum()), 2))
        uvs[np.repeat(mapped, counts)] = faces.columns["texcoord"].reshape(-1, 2)
        return Attribute.merging_equal(check_numbers(flipped_uvs(uvs), "texcoord"), corners)
    own = _columns(vertices, *_UV_NAMES)
    return None if own is None else Attribute(check_numbers(flipped_uvs(own), "a texture coordinate"))


def _edges(edges: Element, checked: Vertices, colors: Floats | None) -> list[Placement]:
    ends = _columns(edges, "vertex1 vertex2")
    if ends is None:
        raise ModelError("the edges lack one of the properties vertex1 and vertex2")
    segments = check_indices(_whole(ends, "an edge"), len(checked.positions), "an edge")
    kept = np.arange(edges.count) if (sound := checked.sound(segments)) is None else np.flatnonzero(sound)
    attributes = {} if colors is None else {"colors": Attribute(colors)}
    if (own := _colors(edges)) is not None:
        attributes["colors"] = Attribute.merging_equal(own, kept[:, None])
    return assemble(checked.positions, segments[kept], attributes, [default_surface(bool(attributes))])
