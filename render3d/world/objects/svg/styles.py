"""The CSS cascade: each element's properties, from its attributes, the style sheets and its ancestors."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from render3d.image.svg.document import Drawing

Properties: TypeAlias = Mapping[str, str]

INITIAL: Properties = {
    "color": "black",
    "fill": "black",
    "fill-opacity": "1",
    "fill-rule": "nonzero",
    "clip-rule": "nonzero",
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "stroke-linecap": "butt",
    "stroke-linejoin": "miter",
    "stroke-miterlimit": "4",
    "stroke-dasharray": "none",
    "stroke-dashoffset": "0",
    "paint-order": "normal",
    "visibility": "visible",
    **dict.fromkeys(("marker", "marker-start", "marker-mid", "marker-end"), "none"),
}
"""The properties that are inherited."""


class Cascade:
    def __init__(self, drawing: Drawing) -> None:
        matcher = cssselect2.Matcher()
        for sheet in drawing.styles:
            for rule in tinycss2.parse_stylesheet("".join(sheet.itertext()), True, True):
                # As in a browser, a bad selector matches nothing. Rules for dark mode or print do not apply.
                with suppress(cssselect2.SelectorError):
                    if rule.type == "qualified-rule":
                        for selector in cssselect2.compile_selector_list(rule.prelude):
                            matcher.add_selector(selector, list(_declarations(rule.content)))
        self._own: dict[Element, dict[str, str]] = {}
        for wrapper in cssselect2.ElementWrapper.from_xml_root(drawing.root).iter_subtree():
            element = wrapper.etree_element
            found = [each for _, _, pseudo, rule in matcher.match(wrapper) if not pseudo for each in rule]
            found += _declarations(element.get("style", ""))
            found.sort(key=lambda declaration: declaration[2])
            self._own[element] = element.attrib | {name: value for name, value, _ in found}
        self._parents = {child: parent for parent in drawing.root.iter() for child in parent}

    def properties(self, element: Element, outer: Properties) -> Properties:
        """Its attributes and properties, inside an element that has the properties `outer`."""
        own = {name: value.strip() for name, value in self._own[element].items()}
        found = {name: value for name, value in outer.items() if name in INITIAL or name.startswith("--")}
        found |= {name: value for name, value in own.items() if value not in ("inherit", "")}
        if found["color"].lower() == "currentcolor":
            found["color"] = outer["color"]
        return {name: _substituted(value, found) for name, value in found.items()}

    def in_place(self, element: Element) -> Properties:
        """Its properties where it is written, which is what a clip path and a mask inherit."""
        parent = self._parents.get(element)
        return self.properties(element, INITIAL if parent is None else self.in_place(parent))


def _declarations(content: Any) -> Iterator[tuple[str, str, bool]]:
    for each in tinycss2.parse_blocks_contents(content, True, True):
        if each.type == "declaration":
            name = each.name if each.name.startswith("--") else each.lower_name
            yield name, tinycss2.serialize(each.value), each.important


def _substituted(value: str, properties: Properties) -> str:
    """With a `var()` that is the whole value replaced."""
    if not value.startswith("var("):
        return value
    name, _, fallback = value[4:-1].partition(",")
    return properties.get(name.strip(), fallback.strip())
