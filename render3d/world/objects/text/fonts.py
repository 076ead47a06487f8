"""The fonts of each text."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from render3d.caching import bounded_cache
from render3d.errors import AssetError, log
from render3d.scene.schema.objects.text import TextNode
from render3d.scene.templates import NumberFormat
from render3d.typography.font_files import FontFile, read_font
from render3d.typography.font_stack import DIGITS, FontStack, default_stack
from render3d.world.context import Context
from render3d.world.node_set import NodeSet

_NEAR_WEIGHT = 50


class FontList:
    """The files that one `font` key names."""

    def __init__(self, files: Sequence[FontFile | None]) -> None:
        self.files = tuple(files)

    @bounded_cache(32)
    def at(self, weight: int | None, /) -> FontStack:
        return FontStack(self.files, weight) if any(self.files) or weight else default_stack()


def read_fonts(node_set: NodeSet[TextNode]) -> list[FontList]:
    """Each node's fonts, checked to have every character that it may show."""
    context = node_set.context
    files: dict[Path | str, FontFile | None] = {"default": None}
    lists: dict[tuple[Path | str, ...], FontList] = {}
    found, notes = [], []
    for node in node_set.nodes:
        names = node.font if isinstance(node.font, tuple) else (node.font,) if node.font else ()
        for number, name in enumerate(names):
            if isinstance(name, Path) and name not in files:
                try:
                    files[name] = context.assets.once("font", (name,), partial(read_font, name))
                except AssetError as error:
                    context.problem(node, ("font", number) if names is node.font else "font", str(error))
        if all(name in files for name in names):
            if names not in lists:  # the meshes of glyphs are kept for as long as their list is
                paths = tuple(name for name in names if isinstance(name, Path))
                lists[names] = context.assets.once(names, paths, partial(FontList, [*map(files.get, names)]))
            found.append(lists[names])
            _check(context, node, found[-1])
            notes.append(_weight_note(node, found[-1]))
        else:
            found.append(FontList(()))
    for note in filter(None, dict.fromkeys(notes)):
        log.warning("%s", note)
    return found


def _check(context: Context, node: TextNode, fonts: FontList) -> None:
    number = None
    if node.value is not None:
        form = NumberFormat.parse(node.text.field, node.decimals)
        number = DIGITS + "".join(map(form.show, (-1e30, 1e-30, 0.5, float(0xABCDEF))))
    stack = fonts.at(round(node.weight) if isinstance(node.weight, float) else None)
    try:
        stack.check(node.text.showing(number))
    except AssetError as error:
        context.problem(node, "text", str(error))


def _weight_note(node: TextNode, fonts: FontList) -> str:
    """What to say if the first font cannot take the node's weight."""
    if node.weight is None or not fonts.files or (file := fonts.files[0]) is None or file.has_weights:
        return ""
    own = file.at(None).weight
    if isinstance(node.weight, float) and abs(node.weight - own) <= _NEAR_WEIGHT:
        return ""
    return (
        f"{file.name} has only the weight {own:.0f}; for another, set font to its file or to a variable font"
    )
