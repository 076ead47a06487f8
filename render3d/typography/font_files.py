"""Font files: TTF, OTF, TTC and WOFF2, and those that are bundled."""

import io
from functools import cache
from pathlib import Path

import uharfbuzz as hb

from render3d.caching import bounded_cache
from render3d.errors import AssetError
from render3d.limits import MAX_FONT_BYTES
from render3d.typography.font import Font

BUNDLED = Path(__file__).parent / "fonts"
DEFAULT_FONT = BUNDLED / "Inter-SemiBold.otf"
DEFAULT_WEIGHT = 600  # of that file
REGULAR = 400

_MOST_FACES = 256  # of a collection, that `weight` chooses among
_GLYPH_TABLES = frozenset({"glyf", "CFF ", "CFF2", "CBDT", "sbix"})


class FontFile:
    """The faces of one file: several in a collection, else one."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        try:
            blob = hb.Blob(_unpacked(data, name))
            faces = [hb.Face(blob, index) for index in range(min(hb.Face(blob).count, _MOST_FACES))]
            self._faces = [
                face for face in faces if _GLYPH_TABLES & set(face.table_tags) and face.glyph_count
            ]
            if not self._faces:
                raise AssetError(f"{name} is not a TrueType or OpenType font (TTF, OTF, TTC or WOFF2)")
            self._fonts = list(map(Font, self._faces))
            self._axis = next((axis for axis in self._faces[0].axis_infos if axis.tag == "wght"), None)
            if self._axis is not None:
                from render3d.typography.variations import Variations

                self._variations = Variations(self._faces[0])
        except AssetError:
            raise
        except Exception as error:  # fontTools raises whatever its parsing runs into
            raise AssetError(f"{name} is a damaged font: {error or type(error).__name__}") from error

    @property
    def has_weights(self) -> bool:
        return self._axis is not None or len({font.weight for font in self._fonts}) > 1

    @bounded_cache(32)
    def at(self, weight: int | None, /) -> Font:
        """The font nearest to a weight. With none, a variable font is regular, and else it is the first."""
        if self._axis is not None:
            wanted = min(max(weight or REGULAR, self._axis.min_value), self._axis.max_value)
            return Font(self._faces[0], self._variations, wanted)
        if weight is None:
            return self._fonts[0]
        first = self._fonts[0]
        return min(self._fonts, key=lambda font: (font.slanted != first.slanted, abs(font.weight - weight)))


def _unpacked(data: bytes, name: str) -> bytes:
    """The plain font within a WOFF or WOFF2 file, or any other file as it is."""
    packed = data[:4] in (b"wOFF", b"wOF2")
    if max(len(data), int.from_bytes(data[16:20]) * packed) > MAX_FONT_BYTES:
        raise AssetError(f"{name} passes the limit of {MAX_FONT_BYTES // 2**20} MiB for a font")
    if not packed:
        return data
    from fontTools.ttLib import TTFont

    font, plain = TTFont(io.BytesIO(data), recalcBBoxes=False, recalcTimestamp=False), io.BytesIO()
    font.flavor = None
    font.save(plain, reorderTables=False)
    return plain.getvalue()


def read_font(path: Path) -> FontFile:
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_FONT_BYTES) + 1)
    except OSError as error:
        raise AssetError(f"cannot read {path}: {error.strerror}") from error
    return FontFile(data, path.name)


@cache
def _bundled(name: str) -> FontFile:
    return read_font(BUNDLED / name)


def default_font(weight: int | None = None) -> Font:
    """Inter. Its variable file is opened only for a weight other than the default."""
    if weight in (None, DEFAULT_WEIGHT):
        return _bundled(DEFAULT_FONT.name).at(None)
    return _bundled("Inter-Variable.woff2").at(weight)


def emoji_font() -> Font:
    return _bundled("Twemoji.woff2").at(None)
