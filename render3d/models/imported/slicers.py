"""What slicers add to a 3MF: which of an object's parts only steer the printing, and are not printed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from render3d.numeric.arrays import Bools

_PAINT = re.compile(rb'(?:paint_color|mmu_segmentation)="[^"]')
_SETTINGS = ("metadata/slic3r_pe_model.config", "metadata/model_settings.config")
_MODIFIERS, _NEGATIVE = "a slicer's modifiers", "a slicer's negative parts and the holes that they cut"
# By the names of PrusaSlicer, and of Bambu Studio and OrcaSlicer.
_UNPRINTED = {
    **dict.fromkeys(("NegativeVolume", "negative_part"), _NEGATIVE),
    **dict.fromkeys(("ParameterModifier", "SupportBlocker", "SupportEnforcer"), _MODIFIERS),
    **dict.fromkeys(("modifier_part", "support_blocker", "support_enforcer"), _MODIFIERS),
}


class SlicerSettings:
    """The settings of a package's objects, by their ids. What is left out is added to `ignored`."""

    def __init__(self, ignored: list[str]) -> None:
        self._ignored = ignored
        self._objects: dict[str | None, Element] = {}

    def read(self, name: str, text: bytes) -> None:
        """Take what there is to take from one of the package's files."""
        if name.endswith(".model") and _PAINT.search(text):
            self._ignored.append("colours painted in a slicer")
        if name.lower() in _SETTINGS:
            # Without namespaces, since PrusaSlicer uses prefixes that it does not declare.
            parser, tree = expat.ParserCreate(), TreeBuilder()
            parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
            try:
                parser.Parse(text, True)
                self._objects |= {each.get("id"): each for each in tree.close().findall("object")}
            except expat.ExpatError:
                self._ignored.append("a slicer's settings, which are damaged")

    def printed_triangles(self, owner: int, count: int) -> Bools:
        """PrusaSlicer joins an object's parts into one mesh, and lists their ranges."""
        printed = np.ones(count, bool)
        for volume in self._parts(owner, "volume"):
            facts = {each.get("key"): each.get("value", "") for each in volume.findall("metadata")}
            kind = facts.get("volume_type", "ParameterModifier" if facts.get("modifier") == "1" else "")
            if not self._is_printed(kind):
                printed[int(volume.get("firstid", 0)) : int(volume.get("lastid", -1)) + 1] = False
        return printed

    def printed_components(self, owner: int, components: Sequence[int]) -> list[bool]:
        """The other slicers make each part a component. One mesh may serve as several, in turn."""
        kinds = defaultdict(list)
        for part in reversed(self._parts(owner, "part")):
            kinds[part.get("id")].append(part.get("subtype", ""))
        return [not kinds[each] or self._is_printed(kinds[each].pop()) for each in map(str, components)]

    def _parts(self, owner: int, tag: str) -> list[Element]:
        return self._objects.get(str(owner), Element("object")).findall(tag)

    def _is_printed(self, kind: str) -> bool:
        self._ignored += [_UNPRINTED[kind]] if kind in _UNPRINTED else []
        return kind not in _UNPRINTED
