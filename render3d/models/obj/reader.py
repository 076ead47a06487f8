"""OBJ geometry: faces, lines and points, with the normals, UVs and materials that they name."""

import numpy as np

from render3d.geometry.normals import CREASE_ANGLE, corner_normals
from render3d.geometry.winding import BACK, paired_sides
from render3d.limits import MAX_MODEL_ELEMENTS, MAX_MODEL_MAGNITUDE
from render3d.models.checks import ModelError, check_count, check_numbers
from render3d.models.content import Content, Placement, unit_normals
from render3d.models.files import ModelFiles
from render3d.models.obj.libraries import MaterialLibraries
from render3d.models.obj.precheck import precheck
from render3d.models.obj.statements import Rows, Statements
from render3d.models.parsing.assembly import (
    Attribute,
    assemble,
    flipped_uvs,
    linear_colors,
    smooth_normals,
    tiles,
)
from render3d.models.parsing.polygons import polylines, triangulate
from render3d.models.parsing.repairs import Vertices, facing_normals
from render3d.models.parsing.text import decode_file_name, utf8_text
from render3d.numeric.arrays import Floats, Ints

_NO_GROUP, _FLAT = -1, 0


def read(files: ModelFiles) -> Content:
    if b"\0" in utf8_text(files.read(most=4096))[:1024].rstrip(b"\0"):
        raise ModelError("not a Wavefront OBJ file: it holds binary data")
    precheck(files)
    reader = _Reader(Statements(utf8_text(files.read())), files)
    placements = [*reader.faces(), *reader.lines(), *reader.points()]
    if any(len(reader.statements.lines(keyword)) for keyword in ("curv", "surf")):
        files.ignore("free-form curves and surfaces (export them as polygons)")
    return Content("OBJ", placements or reader.cloud())


class _Reader:
    def __init__(self, statements: Statements, files: ModelFiles) -> None:
        self.statements = statements
        self._lists = vertices, uvs, normals = [statements.numbers(word) for word in ("v", "vt", "vn")]
        vertices.require(vertices.counts >= 3, "a vertex needs three coordinates")
        positions = np.ascontiguousarray(vertices.columns(0, 3))
        x, y, z = ((np.abs(positions) <= MAX_MODEL_MAGNITUDE) | ~np.isfinite(positions)).T
        vertices.require(x & y & z, f"a coordinate is not within ±{MAX_MODEL_MAGNITUDE:g}")
        self._vertices = Vertices(positions, files)
        self._positions = self._vertices.positions
        self._colors = _vertex_colors(vertices)
        # Each list gets a last row of zeros, for the corners that name none.
        self._uvs = check_numbers(flipped_uvs(np.vstack([uvs.columns(0, 2), [0, 0]])), "a texture coordinate")
        self._normals = unit_normals(np.vstack([normals.columns(0, 3), [0, 0, 0]]))
        self._material_lines, self._material_names = statements.names("usemtl")
        libraries = statements.names("mtllib", decode_file_name)[1]
        self._libraries = MaterialLibraries(files, libraries, tiles(self._uvs))

    def faces(self) -> list[Placement]:
        rows = self.statements.references("f")
        rows.require(rows.counts >= 3, "a face needs at least three vertices")
        if not len(rows.lines):
            return []
        vertices, uvs, normals = (self._resolve(rows, column) for column in range(3))
        assert vertices is not None
        corners, owners = triangulate(self._positions, vertices, rows.counts)
        if (sound := self._vertices.sound(vertices, rows.counts, rows.lines)) is not None:
            corners, owners = corners[sound[owners]], owners[sound[owners]]
        if not len(corners):
            return []
        sides = paired_sides(self._positions, vertices, rows.counts)
        sides = None if sides is None else sides.take(owners)
        triangles, lines = vertices.take(corners), rows.lines.take(owners)
        given = None if normals is None else normals.take(corners)
        attributes = {} if uvs is None else {"uvs": Attribute(self._uvs, uvs.take(corners))}
        del rows, vertices, uvs, normals, corners, owners
        attributes["normals"] = self._complete_normals(triangles, given, lines, sides)
        if given is not None:
            attributes["normals"] = facing_normals(self._positions, triangles, attributes["normals"])
        return self._assemble(triangles, attributes, lines, sides)

    def lines(self) -> list[Placement]:
        rows = self.statements.references("l")
        rows.require(rows.counts >= 2, "a line needs at least two vertices")
        vertices = self._resolve(rows, 0)
        corners, owners = polylines(rows.counts)
        return [] if vertices is None else self._assemble(vertices[corners], {}, rows.lines[owners])

    def points(self) -> list[Placement]:
        rows = self.statements.references("p")
        vertices = self._resolve(rows, 0)
        return (
            [] if vertices is None else self._assemble(vertices[:, None], {}, rows.lines.repeat(rows.counts))
        )

    def cloud(self) -> list[Placement]:
        """Coloured vertices alone, as a point cloud. Plain ones alone are more often a truncated file."""
        count = len(self._positions)
        if count and self._colors is None:
            raise ModelError(
                f"nothing to draw: {count:,} vertices, but no faces, lines or points; is it truncated?"
            )
        check_count(count, MAX_MODEL_ELEMENTS, "points")
        return self._assemble(np.arange(count)[:, None], {}, self._lists[0].lines) if count else []

    def _resolve(self, rows: Rows, column: int) -> Ints | None:
        """Indices from 0 into the list of v, vt or vn; one past its end for a corner that names none."""
        if not len(rows.values) or column >= rows.values.shape[1]:
            return None
        written, defined = rows.values[:, column], self._lists[column].lines
        if column and not written.any():
            return None
        indices: Ints = written - 1
        if indices.min() < 0 or indices.max() >= len(defined):
            # A negative index counts back from the last one defined above its own line.
            so_far = np.searchsorted(defined, rows.lines).repeat(rows.counts)
            indices = np.where(written < 0, so_far + written, indices)
            absent = (written == 0) & (column > 0)
            wrong = ((indices < 0) | (indices >= len(defined))) & ~absent
            if wrong.any():
                what = ("vertex", "texture coordinate", "normal")[column]
                line = int(rows.lines.repeat(rows.counts)[wrong.argmax()]) + 1
                cause = f"the file has {len(defined):,}, counted from 1"
                raise ModelError(f"{what} {written[wrong.argmax()]} is out of range: {cause}", line)
            indices[absent] = len(defined)
        return indices.astype(np.int32)

    def _complete_normals(
        self, triangles: Ints, given: Ints | None, lines: Ints, sides: Ints | None
    ) -> Attribute:
        """The file's own normals, or else those of its smoothing groups, or else smooth up to creases."""
        flat = len(self._normals) - 1
        if given is not None and given.max() < flat:
            return Attribute(self._normals, given)
        group_lines, names = self.statements.names("s")
        if given is None and not names:
            return smooth_normals(self._positions, triangles, sides)
        numbers = {"off": _FLAT, "0": _FLAT, "": _FLAT}
        listed = [numbers.setdefault(name.partition("#")[0].strip().lower(), len(numbers)) for name in names]
        groups = np.array([_NO_GROUP, *listed]).take(np.searchsorted(group_lines, lines))
        apart = groups if sides is None else 2 * groups + (sides == BACK)
        index = np.full(triangles.shape, flat, np.int32) if given is None else given
        lacking, tables = (index == flat).any(axis=1), [self._normals]
        for chosen, angle in ((lacking & (groups == _NO_GROUP), CREASE_ANGLE), (lacking & (groups > 0), 180)):
            if chosen.any():
                normals, wanted = corner_normals(self._positions, triangles[chosen], angle, apart[chosen])
                index[chosen] = wanted + sum(map(len, tables))
                tables.append(normals)
        return Attribute(np.concatenate(tables), index)

    def _assemble(
        self, faces: Ints, attributes: dict[str, Attribute], lines: Ints, sides: Ints | None = None
    ) -> list[Placement]:
        if faces.shape[1] < 3 and (sound := self._vertices.sound(faces, lines=lines)) is not None:
            faces, lines = faces[sound], lines[sound]
        if self._colors is not None:
            attributes["colors"] = Attribute(self._colors)
        names = ["", *self._material_names]
        statement = np.searchsorted(self._material_lines, lines)
        numbers: dict[str, int] = {}
        number_of_statement = np.zeros(len(names), np.int32)
        for used in np.flatnonzero(np.bincount(statement)).tolist():
            number_of_statement[used] = numbers.setdefault(names[used], len(numbers))
        surfaces = self._libraries.surfaces(numbers, "uvs" in attributes, "colors" in attributes)
        return assemble(
            self._positions, faces, attributes, surfaces, number_of_statement.take(statement), sides
        )


def _vertex_colors(vertices: Rows) -> Floats | None:
    colored = vertices.counts >= 6
    if not colored.any():
        return None
    colors = np.nan_to_num(vertices.columns(3, 3))
    # Some scanners write bytes. A little over 1 is only rounding or a bright highlight.
    return linear_colors(np.where(colored[:, None], colors / (255 if colors.max() > 2 else 1), 1))
