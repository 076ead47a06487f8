"""An SVG file as a tree of elements that reaches no other file, and is of bounded size once expanded."""

import base64
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

import tinycss2

from render3d.errors import AssetError
from render3d.image.reading import claimed_pixels
from render3d.limits import MAX_IMAGE_PIXELS, MAX_SVG_BYTES, MAX_SVG_ELEMENTS, MAX_SVG_NESTING

NAMESPACE = "{http://www.w3.org/2000/svg}"

_XLINK = "{http://www.w3.org/1999/xlink}href"
_EMBEDDED = re.compile(r"data:[\w/+.;= -]*;base64,(.*)", re.DOTALL)
_PIXELS = {
    "": 1,
    "px": 1,
    "pt": 96 / 72,
    "pc": 16,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
    "em": 16,
    "ex": 8,
}
_ANIMATIONS = {"animate", "animateTransform", "animateMotion", "set"}


@dataclass(frozen=True, eq=False)
class Drawing:
    name: str
    root: Element

    @cached_property
    def ids(self) -> dict[str, Element]:
        return {each.attrib["id"]: each for each in reversed(list(self.root.iter())) if "id" in each.attrib}

    @cached_property
    def tags(self) -> set[str]:
        return set(map(tag_of, self.root.iter()))

    @cached_property
    def styles(self) -> list[Element]:
        return list(self.root.iter(NAMESPACE + "style"))

    @property
    def is_animated(self) -> bool:
        return bool(self.tags & _ANIMATIONS) or any("@keyframes" in (each.text or "") for each in self.styles)

    def linked(self, element: Element) -> list[Element]:
        """The elements that this one names."""
        return [self.ids[link[1:]] for link in _links(element) if link[:1] == "#" and link[1:] in self.ids]


def read_drawing(path: Path) -> Drawing:
    try:
        with (gzip.open if path.suffix.lower() == ".svgz" else open)(path, "rb") as file:
            return _parse(file.read(MAX_SVG_BYTES + 1), str(path))
    except (OSError, EOFError, ValueError, LookupError, zlib.error, SyntaxError, expat.ExpatError) as error:
        raise AssetError(
            f"{path}: cannot read the drawing: {getattr(error, 'strerror', 0) or error}"
        ) from error
    except RecursionError:
        raise AssetError(f"{path}: cannot read the drawing: its styles are nested too deeply") from None


def tag_of(element: Element) -> str:
    """Without SVG's namespace. The tag of an editor's own element starts with a brace."""
    return element.tag.removeprefix(NAMESPACE)


def href_of(element: Element) -> str:
    return (element.get("href") or element.get(_XLINK) or "").strip()


def describe(element: Element) -> str:
    return f"<{tag_of(element)}" + (f' id="{element.attrib["id"][:40]}">' if "id" in element.attrib else ">")


def lengths(text: str, whole: float = 1.0) -> list[float]:
    """The numbers of a list in pixels, with percentages of `whole`."""
    units = _PIXELS | {"%": whole / 100}
    return [
        token.value * units.get("%" if token.type == "percentage" else getattr(token, "lower_unit", ""), 1)
        for token in tinycss2.parse_component_value_list(text)
        if token.type in ("number", "percentage", "dimension")
    ]


def addresses(tokens: Iterable[Any]) -> Iterator[str]:
    """What each `url()` and `@import` among CSS tokens names."""
    importing = False
    for token in tokens:
        if token.type == "url" or (importing and token.type == "string"):
            yield token.value.strip()
        elif token.type == "function" and token.lower_name == "url":
            yield from (each.value.strip() for each in token.arguments if each.type == "string")
        else:
            yield from addresses(getattr(token, "content", None) or getattr(token, "arguments", ()))
        if token.type != "whitespace":
            importing = token.type == "at-keyword" and token.lower_value == "import"


def _parse(content: bytes, name: str, embedded: bool = False) -> Drawing:
    if len(content) > MAX_SVG_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_SVG_BYTES // 2**20} MiB")
    content = content.lstrip()
    _check_xml(content)
    root = ElementTree.fromstring(content)
    for element in root.iter():
        if not element.tag.startswith("{"):  # pasted from a web page, where the namespace is implied
            element.tag = NAMESPACE + element.tag
    if tag_of(root) != "svg":
        raise ValueError("it is XML, but not SVG")
    drawing, pixels = Drawing(name, root), 0
    for element in root.iter():
        for link in _links(element):
            if data := _EMBEDDED.fullmatch(link):
                if tag_of(element) in ("image", "feImage"):
                    pixels += _embedded_pixels(base64.b64decode(data[1] + "=="), name, embedded)
            elif not link.startswith("#") or _is_read_as_file(drawing, element, link):
                raise _outside(describe(element), link)
    if pixels > MAX_IMAGE_PIXELS:
        raise ValueError(f"its images pass the limit of {MAX_IMAGE_PIXELS:,} pixels together")
    _expanded_count(drawing, root, {}, ())
    return drawing


def _is_read_as_file(drawing: Drawing, element: Element, link: str) -> bool:
    """resvg takes an image's "#name" for a file, unless a filter finds an element by it."""
    return tag_of(element) == "image" or (tag_of(element) == "feImage" and link[1:] not in drawing.ids)


def _embedded_pixels(content: bytes, name: str, twice: bool) -> int:
    if pixels := claimed_pixels(content, name):
        return pixels
    if twice or b"<svg" not in content:
        raise ValueError("an embedded image is damaged, or in an unknown format")
    _parse(content, name, embedded=True)
    return 0


def _outside(what: str, address: str) -> ValueError:
    return ValueError(
        f"{what} names {address[:80]!r}, but a drawing may reach no other file or URL; embed it"
    )


def _check_xml(content: bytes) -> None:
    """Illustrator abbreviates with entities, so plain ones are allowed."""
    parser, count = expat.ParserCreate(), 0

    def entity(name: str, _parameter: bool, value: str | None, _base: Any, address: Any, *_: Any) -> None:
        if value is None:
            raise _outside(f"the entity {name[:40]}", address)
        if "&" in value or len(value) * content.count(b"&") > 4 * MAX_SVG_BYTES:
            raise ValueError(f"the entity {name[:40]} holds other entities, or expands too far")

    def instruction(target: str, data: str) -> None:
        if target == "xml-stylesheet":
            raise _outside("xml-stylesheet", data)

    def element(*_: Any) -> None:
        nonlocal count
        if (count := count + 1) > MAX_SVG_ELEMENTS:
            raise ValueError(f"it is past the limit of {MAX_SVG_ELEMENTS:,} elements")

    parser.EntityDeclHandler, parser.ProcessingInstructionHandler = entity, instruction
    parser.StartElementHandler = element
    parser.Parse(content, True)


def _links(element: Element) -> Iterator[str]:
    tag = tag_of(element)
    if tag.startswith("{") or tag == "color-profile":  # nothing reads these
        return
    for name, value in element.attrib.items():
        if name.rpartition("}")[2] == "href":
            if tag != "a" and value:
                yield value
        elif "(" in value and not name.startswith(("{", "data-", "aria-")) and name != "id":
            yield from addresses(tinycss2.parse_component_value_list(value))
    if tag == "style":
        for rule in tinycss2.parse_stylesheet("".join(element.itertext()), True, True):
            if rule.type != "error" and getattr(rule, "lower_at_keyword", "") != "namespace":
                yield from addresses(tinycss2.parse_component_value_list(rule.serialize()))


def _expanded_count(
    drawing: Drawing, element: Element, known: dict[Element, int], above: tuple[Element, ...]
) -> int:
    """How many elements it stands for, with what it uses. Gradients are shared, so they count for none."""
    if element in above:
        raise ValueError(f"{describe(element)} uses itself")
    if len(above) > MAX_SVG_NESTING:
        raise ValueError(f"it is nested deeper than the limit of {MAX_SVG_NESTING}")
    if element not in known:
        used = [each for each in drawing.linked(element) if not each.tag.endswith("Gradient")]
        inner = [*element, *(() if tag_of(element) == "style" else used)]
        known[element] = 1 + sum(_expanded_count(drawing, each, known, (*above, element)) for each in inner)
        if known[element] > MAX_SVG_ELEMENTS:
            raise ValueError(
                f"it is past the limit of {MAX_SVG_ELEMENTS:,} elements, once each use is counted"
            )
    return known[element]
