"""Finding an OBJ file's material libraries, and the materials in them."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from render3d.errors import log
from render3d.models.content import SurfaceMaterial, default_surface
from render3d.models.files import ModelFiles, Unavailable
from render3d.models.obj.maps import TextureMaps
from render3d.models.obj.materials import MtlDefinition, build_surface
from render3d.models.parsing.text import decode_file_name, decode_name, utf8_text

# What exporters write for faces that have no material.
_PLACEHOLDERS = ("", "none", "(null)", "default")
_UNSUPPORTED_MAPS = ("map_Ks", "map_Ns", "map_Ps", "map_refl", "refl", "disp", "decal")


class MaterialLibraries:
    """The MTL files that an OBJ file names, and their materials by name."""

    def __init__(self, files: ModelFiles, statements: Sequence[str], tiling: bool) -> None:
        self._files, self._maps = files, TextureMaps(files, tiling)
        self._definitions: dict[str, MtlDefinition] = {}
        self._any_missing = False
        self._surface = cache(self._build)
        paths = [path for statement in dict.fromkeys(statements) for path in self._locate(statement)]
        for path in dict.fromkeys(paths):
            self._read(path)
        self._any_found = bool(paths)
        self._folded = {_folded(name): definition for name, definition in self._definitions.items()}

    def surfaces(self, names: Collection[str], has_uvs: bool, has_colors: bool) -> list[SurfaceMaterial]:
        for source in filter(None, map(self._definition, names if has_uvs else ())):
            self._files.expect_textures((each.name for each in source.maps().values()), source.file.parent)
        return [self._surface(name, has_uvs, has_colors) for name in names]

    def _definition(self, name: str) -> MtlDefinition | None:
        return self._definitions.get(name) or self._folded.get(_folded(name))

    def _build(self, name: str, has_uvs: bool, has_colors: bool) -> SurfaceMaterial:
        if definition := self._definition(name):
            surface = build_surface(definition, self._maps, has_uvs, has_colors)
            for keyword in _UNSUPPORTED_MAPS:
                if has_uvs and keyword.lower() in definition.statements:
                    self._files.ignore(keyword)
            return surface
        if name.lower() not in _PLACEHOLDERS and not self._any_missing:
            if self._any_found:
                self._files.warn(f"material {name!r} is not in its material file")
            else:
                log.warning('%s: it uses materials, but has no "mtllib" line to say where', self._files.path)
                self._any_missing = True
        return default_surface(has_colors)

    def _locate(self, statement: str) -> list[Path]:
        """The files that an `mtllib` statement names: one name, which may hold spaces, or else several."""
        words = re.findall(r'"[^"]*"|(?:\\ |\S)+', re.sub(r"\s#.*", "", statement))
        names = [word.strip('"').replace("\\ ", " ") for word in words]
        if not all(name.lower().endswith(".mtl") for name in names):
            names = [statement]
        paths = []
        for name in names:
            try:
                paths.append(self._files.locate(name, "material file"))
            except Unavailable as fault:
                self._any_missing = True
                self._files.warn(str(fault))
        return paths

    def _read(self, path: Path) -> None:
        current, text = None, utf8_text(self._files.read(path))
        for number, line in enumerate(text.split(b"\n"), 1):
            is_new = line.lstrip()[:6].lower() == b"newmtl"
            keyword, rest, *_ = *(decode_name if is_new else decode_file_name)(line).split(maxsplit=1), "", ""
            if keyword.lower() == "newmtl":
                current = MtlDefinition(rest, path, text.startswith(b"# Blender"), {})
                self._definitions.setdefault(rest, current)
            elif current:
                current.statements[keyword.lower()] = number, rest


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
