"""The table of formats, and the parser of output names."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from render3d.errors import OutputError
from render3d.frozen import frozen
from render3d.limits import MAX_WEBP_SIDE

if TYPE_CHECKING:
    from render3d.output.ownership import Owner


@frozen()
class Format:
    writer: str  # "module.Class" in formats/, imported on first use
    animated: bool
    alpha: bool
    max_side: int  # in pixels, as the format or its encoder has it
    sound: bool = False
    passes: bool = False  # its writer takes whole frames, and not only their pixels


FORMATS = {
    "png": Format("png.PngWriter", animated=False, alpha=True, max_side=2**31 - 1),
    "jpg": Format("jpeg.JpegWriter", animated=False, alpha=False, max_side=65_500),
    "mp4": Format("mp4.Mp4Writer", animated=True, alpha=False, max_side=16_384, sound=True),
    "gif": Format("gif.GifWriter", animated=True, alpha=True, max_side=65_535),
    "webm": Format("webm.WebmWriter", animated=True, alpha=True, max_side=16_384, sound=True),
    "mov": Format("prores.ProresWriter", animated=True, alpha=True, max_side=16_384, sound=True),
    "webp": Format("webp.WebpWriter", animated=True, alpha=True, max_side=MAX_WEBP_SIDE),
    "apng": Format("apng.ApngWriter", animated=True, alpha=True, max_side=2**31 - 1),
    "npz": Format("npz.NpzWriter", animated=False, alpha=True, max_side=2**31 - 1, passes=True),
}
PICTURE_FORMATS = tuple(name for name, kind in FORMATS.items() if not kind.passes)

# "%04d" or "%d", but not the "%d" of "50%discount.png".
_FRAME_FIELD = re.compile(r"%(0\d{1,2})d|%(\d?)d(?![A-Za-z])")


@frozen()
class Numbering:
    """How a sequence's files are named."""

    before: str = ""
    digits: int = 4
    after: str = ".png"

    def name(self, number: int) -> str:
        return f"{self.before}{number:0{self.digits}d}{self.after}"

    def number(self, name: str) -> int | None:
        """The frame that has exactly this name, if any."""
        middle = name.removeprefix(self.before).removesuffix(self.after)
        return int(middle) if middle.isdecimal() and self.name(int(middle)) == name else None


@frozen()
class Target:
    """One output. For a sequence, `path` is the pattern."""

    path: Path
    format: str  # a key of FORMATS
    numbering: Numbering | None = None
    label: str = ""  # what notices call it, if not its path
    owner: "Owner | None" = None  # of a single file that is to be sealed
    force: bool = True  # it replaces any file, as the user named it or the caller has checked

    @property
    def name(self) -> str:
        return self.label or str(self.path)

    @property
    def holds_one_frame(self) -> bool:
        return self.numbering is None and not FORMATS[self.format].animated

    def files(self, numbers: range) -> list[Path]:
        """The files that these frames go to."""
        if self.numbering is None:
            return [self.path]
        return [self.path.with_name(self.numbering.name(number)) for number in numbers]


def format_named(word: str) -> str:
    """The usual spelling of a suffix or a format's name."""
    name = word.lower().removeprefix(".")
    return "jpg" if name == "jpeg" else name


def sequence_in(folder: Path, force: bool = False) -> Target:
    """Naming a folder names none of the files in it, so by default only earlier frames are replaced."""
    return Target(folder / "%04d.png", "png", Numbering(), force=force)


def parse_target(output: str | os.PathLike[str]) -> Target:
    text = os.fspath(output)
    if not text or "\0" in text:
        raise OutputError(f"{text!r} is not a file name")
    path = Path(text)
    suffix = format_named(path.suffix)
    slash_was_dropped = not isinstance(output, str) and not suffix  # Path("frames/") is Path("frames")
    if text.endswith(("/", os.sep)) or slash_was_dropped or (suffix not in FORMATS and path.is_dir()):
        return sequence_in(path)
    if suffix not in FORMATS:
        known = ", ".join(f".{name}" for name in FORMATS)
        raise OutputError(f"{text}: unknown format; end the name with one of {known}, or with / for a folder")

    fields = list(_FRAME_FIELD.finditer(path.name))
    if not fields:
        return Target(path, suffix)
    if len(fields) > 1:
        raise OutputError(
            f"{text}: a pattern takes one frame number, such as %04d, and this has {len(fields)}"
        )
    if FORMATS[suffix].animated:
        raise OutputError(
            f"{text}: only .png, .jpg and .npz files are numbered; remove {fields[0][0]} from the name"
        )
    field = fields[0]
    digits = int(field[1] or field[2] or 1)
    return Target(path, suffix, Numbering(path.name[: field.start()], digits, path.name[field.end() :]))
