"""Radiance, OpenEXR and ordinary picture files as panoramas of linear light."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from render3d.errors import AssetError
from render3d.image.arrays import radiance_of
from render3d.image.color import to_linear, to_srgb
from render3d.image.panorama import Panorama
from render3d.image.reading import EXR_MAGIC, decode_image, is_hdr, opened
from render3d.image.spaces.profiles import convert
from render3d.limits import MAX_PANORAMA_PIXELS
from render3d.numeric.arrays import Floats, Samples
from render3d.process import is_configured

_BRIGHTEST = 1e9  # far above any sun, and sums of its square still fit a float32
_RADIANCE_SIZE = re.compile(rb"\n\s*\n([-+])Y +(\d{1,9}) +([-+])X +(\d{1,9}) *\r?\n")
_FLOAT_PLANES = re.compile("gbra?pf(16|32)le")
_LONGEST_HEADER = 1 << 16
_DAMAGED = "the file is damaged or cut short"


def read_panorama(path: Path) -> Panorama:
    """The format is told by the content. Alpha is ignored."""
    try:
        if is_hdr(path):
            return Panorama(_read_hdr(path))
        if path.suffix.lower() in (".exr", ".hdr"):
            raise ValueError("it is neither an OpenEXR nor a Radiance file")
        return Panorama(_read_picture(path))
    except MemoryError:
        raise AssetError(f"{path}: there is not enough memory to read the panorama") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AssetError(f"{path}: cannot read the panorama: {cause}") from error


def panorama_of(image: object) -> Panorama:
    """From an array or a Pillow image."""
    return Panorama(_made_harmless(radiance_of(image)))


def hdr_pixel_count(source: Path | bytes) -> int:
    """What the header of an OpenEXR or a Radiance file claims."""
    if (start := _start(source)).startswith(EXR_MAGIC):
        (left, top), (right, bottom) = (
            map(int, at) for at in _first_part(source, True).header["displayWindow"]
        )
        return (right - left + 1) * (bottom - top + 1)
    found = _RADIANCE_SIZE.search(start)
    return int(found[2]) * int(found[4]) if found else 0


def read_hdr_samples(source: Path | bytes, stored: bool) -> Samples:
    """Such a file as a texture: RGBA, clipped at white, and in sRGB unless its `stored` values are wanted."""
    color = _read_hdr(source)
    alpha = np.ones_like(color[..., :1])
    is_exr = _start(source).startswith(EXR_MAGIC)
    if is_exr and any(each.name == "A" for each in _first_part(source, True).header["channels"]):
        alpha = np.minimum(_made_harmless(_read_exr(source, ["A"])), 1)
        color = color / np.where(alpha > 1e-6, alpha, 1)  # OpenEXR's colours are premultiplied
    color = np.minimum(color, 1)
    rgba = np.dstack([color if stored else to_srgb(color), alpha])
    return np.asarray(np.rint(rgba.clip(0, 1) * 65535), np.uint16)


def _read_hdr(source: Path | bytes) -> Floats:
    start = _start(source)
    return _made_harmless(_read_exr(source) if start.startswith(EXR_MAGIC) else _read_radiance(source, start))


def _start(source: Path | bytes) -> bytes:
    with opened(source) as file:
        return file.read(_LONGEST_HEADER)


def _whole(source: Path | bytes) -> bytes:
    return source.read_bytes() if isinstance(source, Path) else source


def _read_picture(path: Path) -> Floats:
    samples = convert(*decode_image(path))
    white = np.iinfo(samples.dtype).max
    return np.minimum(to_linear(np.arange(white + 1) / white), 1).astype(np.float32)[samples[..., :3]]


def _read_radiance(source: Path | bytes, start: bytes) -> Floats:
    found = _RADIANCE_SIZE.search(start)
    if not found:
        raise ValueError('its header does not end with a size such as "-Y 512 +X 1024"')
    if b"FORMAT=32-bit_rle_xyze" in start[: found.start()]:
        raise ValueError("its colours are XYZ; save it as RGB")
    width, height = int(found[4]), int(found[2])
    _check_size(width, height)
    rows = memoryview(_whole(source))[found.end() :]
    if len(rows) < width * height // 16:  # a run of at most 127 pixels takes 8 bytes
        raise ValueError(_DAMAGED)
    # FFmpeg reads zeros past the end. A row of grey is added, which arrives whole only if all before it did.
    header = b"#?RADIANCE\n\n-Y %d +X %d\n" % (height + 1, width)
    radiance = _decode_with_ffmpeg("hdr", b"".join((header, rows, b"\x80" * 4 * width)), width, height + 1)
    if (radiance[-1, -1] != 0.5).any():
        raise ValueError(_DAMAGED)
    return radiance[:-1][:: 1 if found[1] == b"-" else -1, :: 1 if found[3] == b"+" else -1]


def _read_exr(source: Path | bytes, names: list[str] | None = None) -> Floats:
    import OpenEXR

    header = _first_part(source, header_only=True).header
    (left, top), (right, bottom) = (map(int, corner) for corner in header["dataWindow"])
    (x, y), (last_x, last_y) = (map(int, corner) for corner in header["displayWindow"])
    width, height = last_x - x + 1, last_y - y + 1
    _check_size(max(right, last_x) - min(left, x) + 1, max(bottom, last_y) - min(top, y) + 1)
    if header.get("envmap") == OpenEXR.ENVMAP_CUBE or header["type"] in (
        OpenEXR.deepscanline,
        OpenEXR.deeptile,
    ):
        raise ValueError("it is a cube map or a deep image; save it as a flat, equirectangular one")
    names = names or _color_channels([channel.name for channel in header["channels"]])
    channels = _first_part(source, header_only=False).channels
    if header["compression"] in (OpenEXR.DWAA_COMPRESSION, OpenEXR.DWAB_COMPRESSION) and names == list("RGB"):
        # OpenEXR's inverse DCT rounds differently with AVX, with SSE2 and with neither. FFmpeg has only one,
        # but does not notice damage, and lacks some layouts.
        with suppress(ValueError):
            radiance = _decode_with_ffmpeg("exr", _whole(source), width, height)
            # The data are halves: the further bits are only those of the C library's `powf`.
            return (radiance.view(np.uint32) + 0x1000 & 0xFFFFE000).view(np.float32)
    stored = np.stack([channels[name].pixels for name in names], axis=-1, dtype=np.float32)
    if (left, top, right, bottom) == (x, y, last_x, last_y):
        return stored
    margins = ((max(top - y, 0), max(last_y - bottom, 0)), (max(left - x, 0), max(last_x - right, 0)), (0, 0))
    return np.pad(stored, margins)[max(y - top, 0) :, max(x - left, 0) :][:height, :width]


def _first_part(source: Path | bytes, header_only: bool) -> Any:
    import OpenEXR

    with opened(source) as file, _quietly(), suppress(RuntimeError, UnicodeError):
        # A part that cannot be decoded is left out.
        if parts := OpenEXR.File(file, separate_channels=True, header_only=header_only).parts:
            return parts[0]
    raise ValueError(_DAMAGED)


def _color_channels(names: list[str]) -> list[str]:
    """Those of red, green and blue: the plain ones, or else a layer's, or else one grey three times."""
    layers = sorted((name[:-1] for name in names if name.rpartition(".")[2] == "R"), key=_layer_rank)
    for layer in layers:
        if {f"{layer}G", f"{layer}B"} <= set(names):
            return [layer + color for color in "RGB"]
    if len(greys := [name for name in names if name != "A"]) == 1:
        return greys * 3
    raise ValueError(f"expected the channels R, G and B, or one grey, not {', '.join(names[:8])!a}")


def _layer_rank(layer: str) -> tuple[bool, bool]:
    return bool(layer), "Combined" not in layer  # Blender's name for the finished picture


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide what OpenEXR prints about a fault. A host's own standard error is left alone."""
    if not is_configured():
        yield
        return
    with open(os.devnull, "wb") as nowhere, redirect_stdout(io.StringIO()):  # noqa: PTH123
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def _decode_with_ffmpeg(codec: str, data: bytes, width: int, height: int) -> Floats:
    import av

    try:
        decoder: Any = av.CodecContext.create(codec, "r")
        decoder.thread_count, decoder.options = 1, {"err_detect": "explode"}
        (frame,) = decoder.decode(av.Packet(data))
    except (av.FFmpegError, ValueError):
        raise ValueError(_DAMAGED) from None
    # The decoder's own planes are taken, since any conversion would clip at 1.
    if not (found := _FLOAT_PLANES.fullmatch(frame.format.name)) or (frame.width, frame.height) != (
        width,
        height,
    ):
        raise ValueError(_DAMAGED)
    green, blue, red = (
        np.frombuffer(plane, f"float{found[1]}").reshape(height, -1)[:, :width] for plane in frame.planes[:3]
    )
    return np.stack([red, green, blue], axis=-1, dtype=np.float32)


def _check_size(width: int, height: int) -> None:
    if not width * height:
        raise ValueError("it has no pixels")
    if width * height > MAX_PANORAMA_PIXELS:
        raise ValueError(f"{width:,} x {height:,} is past the limit of {MAX_PANORAMA_PIXELS:,} pixels")


def _made_harmless(radiance: Floats) -> Floats:
    """NaN and negative values become 0. Infinity, an overflow, becomes the brightest of the others."""
    radiance = np.ascontiguousarray(radiance)
    np.fmax(radiance, 0, out=radiance)
    if radiance.max() > _BRIGHTEST:
        brightest = radiance.max(where=radiance < np.inf, initial=1)
        np.minimum(radiance, min(brightest, _BRIGHTEST), out=radiance)
    return radiance
