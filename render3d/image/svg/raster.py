"""Drawings as pictures, by resvg, at the size at which they are shown."""

import math
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import resvg_py

from render3d.errors import AssetError, log
from render3d.image.reading import read_image
from render3d.image.svg.document import Drawing, lengths
from render3d.image.texture import Texture, VaryingTexture
from render3d.limits import MAX_SVG_RASTER_SIDE
from render3d.numeric.arrays import Pixels

_USUAL_SIDE = 512  # fine enough to tell a drawing's shape by
_FAMILY = "Inter"


def vector_texture(drawing: Drawing, font: Path) -> VaryingTexture:
    """`font` draws all its text, so that the machine's own fonts change nothing."""
    if "text" in drawing.tags:
        log.warning(
            "%s: its text is drawn in %s; to keep its own font, convert it to outlines", drawing.name, _FAMILY
        )
    if "foreignObject" in drawing.tags and "switch" not in drawing.tags:
        log.warning("%s: <foreignObject> holds HTML, which is left out", drawing.name)
    if drawing.is_animated:
        log.warning("%s: an SVG's own animation is not played", drawing.name)
    fonts, lock = [font] if "text" in drawing.tags else [], threading.Lock()
    root, (width, height) = _framed(drawing)

    # Diagram editors colour the page by a style, which counts only on the outermost element.
    backdrop = ";".join(each for each in root.get("style", "").split(";") if "background" in each)

    @lru_cache(maxsize=4)
    def picture(columns: int) -> Texture:
        rows = min(max(round(columns * height / width), 1), MAX_SVG_RASTER_SIDE)
        # Stretched by less than a pixel, so that no side is left half covered.
        box = {"viewBox": f"0 0 {width} {height}", "preserveAspectRatio": "none"}
        outer = Element(root.tag, box, width=str(columns), height=str(rows), style=backdrop)
        outer.append(root)
        return Texture(rasterize(outer, drawing.name, fonts))

    def pick(_time: float, shown_width: float) -> Texture:
        with lock:
            return picture(max(math.ceil(min(shown_width, MAX_SVG_RASTER_SIDE * min(width / height, 1))), 1))

    usual = pick(0, _USUAL_SIDE * min(width / height, 1))
    return VaryingTexture(usual.pixels, pick, usual.opaque, own_size=(width, height))


def rasterize(root: Element, name: str, fonts: Sequence[Path] = ()) -> Pixels:
    families = ("font", "serif", "sans_serif", "cursive", "fantasy", "monospace")
    try:
        png = resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"),
            skip_system_fonts=True,
            dpi=96,
            font_files=[str(font) for font in fonts],
            **{f"{family}_family": _FAMILY for family in families},  # type: ignore[arg-type]
        )
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is not an Exception
        raise AssetError(f"{name}: cannot draw it: {error}") from error
    return read_image(bytes(png), name)


def page_size(root: Element) -> tuple[float, float] | None:
    """Its width and height in pixels, if it states them or has a viewBox."""
    box = lengths(root.get("viewBox", ""))[2:4]
    width, height = (next(iter(lengths(root.get(side, ""), 0)), 0) for side in ("width", "height"))
    if len(box) == 2 and min(box) > 0:
        width = width or (height * box[0] / box[1] if height else box[0])
        height = height or width * box[1] / box[0]
    return (width, height) if 1e-9 < width < 1e9 and 1e-9 < height < 1e9 else None


def _framed(drawing: Drawing) -> tuple[Element, tuple[float, float]]:
    """The root with its size spelled out."""
    root, size = drawing.root, page_size(drawing.root)
    if size is None:
        raise AssetError(
            f'{drawing.name}: the drawing has no size; give <svg> one, as in viewBox="0 0 100 100"'
        )
    framed = Element(
        root.tag, root.attrib | {"width": str(size[0]), "height": str(size[1]), "x": "0", "y": "0"}
    )
    framed.extend(root)
    return framed, size
