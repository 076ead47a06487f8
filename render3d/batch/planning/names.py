"""Fills in the `--name` template. A cell is sanitized, so that it is only ever part of one file name."""

import re
import zlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from render3d.errors import Render3dError
from render3d.output.targets import PICTURE_FORMATS

_FIELD = re.compile(r"\$?\{([^{}]*)\}")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\ud800-\udfff]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))")
_MAX_CELL_BYTES = 100


def fields_of(template: str) -> list[str]:
    return [name.strip() for name in _FIELD.findall(template)]


def fill_name(template: str, values: Mapping[str, object], with_checksums: bool = False) -> PurePosixPath:
    """`with_checksums` adds one to each value that is cut short or altered, so that it stays distinct."""

    def filling(field: re.Match[str]) -> str:
        name = field[1].strip()
        if name not in values:
            name = next((each for each in values if each.casefold() == name.casefold()), name)
        if name not in values:
            known = ", ".join(f"{{{each}}}" for each in values)
            raise Render3dError(f"--name: there is no {{{name}}}; choose from {known}")
        value = str(values[name])
        text = value.encode(errors="replace")[:_MAX_CELL_BYTES].decode(errors="ignore")
        text = _WINDOWS_DEVICE.sub("_", _UNSAFE.sub("_", text)) or "_"
        if with_checksums and text != value:
            return f"{text}-{zlib.crc32(value.encode(errors='surrogatepass')):08x}"
        return text

    stem, _, suffix = template.rpartition(".")
    if suffix.lower() in PICTURE_FORMATS and stem:
        raise Render3dError(f"--name: leave out .{suffix}, and give --format {suffix.lower()}")
    name = PurePosixPath(_FIELD.sub(filling, template.replace("\\", "/")))
    if name.is_absolute() or ".." in name.parts or ":" in str(name) or not name.parts:
        raise Render3dError(f"--name: {template!r} must name a file inside --out-dir")
    return name
