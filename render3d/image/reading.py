"""Image files as RGBA arrays."""

from __future__ import annotations

import io
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from render3d.errors import AssetError
from render3d.limits import MAX_IMAGE_PIXELS, MAX_TEXTURE_SIDE
from render3d.numeric.arrays import Pixels, Samples
from render3d.process import is_configured

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

    from render3d.image.spaces.profiles import Profile

# Pillow opens more, but some of those run other programs (EPS) or are seldom exercised.
IMAGE_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "TIFF", "PPM", "DDS", "AVIF", "TGA")

EXR_MAGIC = b"v/1\x01"

_ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
_ORIENTATION_TAG = 0x0112
# For each EXIF orientation: whether to mirror, and how many quarter turns to the left follow.
_UPRIGHT = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}
_PIXELS_AT_ONCE = 1 << 18
_SMALL_PIXELS = 1 << 22
_GREY_SCALES = {"L;2": 85, "L;4": 17}
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def read_image(source: Path | bytes, name: str = "", *, upright: bool = True, stored: bool = False) -> Pixels:
    """Decode to 8-bit sRGB with alpha. `name` is what errors call it; `upright` applies the EXIF orientation.

    With `stored`, the colour profile is ignored, as it must be for data such as normals or roughness.
    """
    from render3d.image.spaces.profiles import convert

    if is_hdr(source):
        from render3d.image.panorama_files import read_hdr_samples

        try:
            return to_8_bits(read_hdr_samples(source, stored))
        except (OSError, ValueError, RuntimeError) as error:
            raise AssetError(f"{name or source!s:.300}: cannot read the image: {error}") from error
    return to_8_bits(convert(*decode_image(source, name, upright=upright, stored=stored)))


def opened(source: Path | bytes) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def is_hdr(source: Path | bytes) -> bool:
    """Whether it starts as an OpenEXR or a Radiance file does."""
    with suppress(OSError, ValueError), opened(source) as file:
        return file.read(4).startswith((EXR_MAGIC, b"#?"))
    return False


def to_8_bits(samples: Samples) -> Pixels:
    if samples.dtype == np.uint16:
        samples = (np.minimum(samples, 65535 - 128) + 128) // 257
    return np.require(samples, np.uint8, "W")


def decode_image(
    source: Path | bytes, name: str = "", *, upright: bool = True, stored: bool = False
) -> tuple[Samples, Profile]:
    """RGBA samples at the file's own depth, which may be read-only, and the profile that they are in."""
    from PIL import UnidentifiedImageError

    from render3d.image.spaces.profiles import SRGB, cmyk_to_srgb, declared_profile

    name = name or (str(source) if isinstance(source, Path) else "image")
    try:
        with _open(source, name) as image:
            profile = SRGB if stored else declared_profile(image, name)
            if profile.mode == "CMYK":
                samples, profile = _rgba8(cmyk_to_srgb(image, profile)), SRGB
            else:
                samples = _decode(image, source)
            # Pillow turns a TIFF itself, and drops the tag.
            has_exif = upright and "exif" in image.info
            mirror, turns = _UPRIGHT.get(image.getexif().get(_ORIENTATION_TAG, 1) if has_exif else 1, (0, 0))
    except AssetError:
        raise
    except MemoryError:
        raise AssetError(f"{name}: there is not enough memory to read the image") from None
    except UnidentifiedImageError:
        raise AssetError(f"{name}: not an image in a known format ({', '.join(IMAGE_FORMATS)})") from None
    except Exception as error:  # Pillow's decoders raise many types for a damaged file.
        cause = getattr(error, "strerror", None) or error
        raise AssetError(f"{name}: cannot read the image: {cause}") from error
    return np.ascontiguousarray(np.rot90(samples[:, ::-1] if mirror else samples, turns)), profile


def claimed_pixels(source: Path | bytes, name: str = "") -> int:
    """How many pixels the header claims, without decoding any. Raises if they are past a limit."""
    try:
        if is_hdr(source):
            from render3d.image.panorama_files import hdr_pixel_count

            return hdr_pixel_count(source)
        with _open(source, name or str(source)) as image:
            return image.width * image.height
    except AssetError:
        raise
    except Exception:  # `read_image` will say what is wrong, if the image is used
        return 0


def animation_profile(path: Path, stored: bool = False) -> Profile | None:
    """The colour profile of an animated image, or None for any other file."""
    from render3d.image.spaces.profiles import SRGB, declared_profile

    # A TIFF's pages and a JPEG's previews are no animation. `read_image` reports what cannot be opened.
    with suppress(Exception), _open(path) as image:
        if image.format in _ANIMATED_FORMATS and getattr(image, "is_animated", False):
            return SRGB if stored else declared_profile(image, str(path))
    return None


def check_profile(path: Path) -> None:
    """Give any warning that decoding the image would give about its colour profile."""
    from render3d.image.spaces.profiles import declared_profile

    with suppress(Exception), _open(path) as image:
        declared_profile(image, str(path))


def _open(source: Path | bytes, name: str = "") -> ImageFile:
    from PIL import Image

    limit = f"{MAX_IMAGE_PIXELS:,} pixels"
    with suppress(Image.DecompressionBombError):
        # Naming a format that is not loaded yet makes Pillow import every plugin, so PNG and JPEG lead.
        image = Image.open(source if isinstance(source, Path) else io.BytesIO(source), formats=IMAGE_FORMATS)
        if image.format == "TIFF" and is_configured():
            _silence_libtiff()
        if max(image.size) > MAX_TEXTURE_SIDE:
            limit = f"{MAX_TEXTURE_SIDE:,} pixels a side"
        elif image.width * image.height <= MAX_IMAGE_PIXELS:
            return image
        image.close()
    raise AssetError(f"{name}: the image is past the limit of {limit}")


@cache
def _silence_libtiff() -> None:
    """Remove libtiff's error handler, which prints each error that Pillow then raises."""
    import ctypes

    from PIL import _imaging

    with suppress(AttributeError, OSError):  # a build that links libtiff statically hides the function
        ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)


def _decode(image: ImageFile, source: Path | bytes) -> Samples:
    layout = _stored_layout(image)
    key = image.info.get("transparency")
    if image.mode.startswith("I"):
        samples = np.clip(np.asarray(image), 0, 65535).astype(np.uint16)
    elif image.mode == "F":
        samples = np.rint(np.clip(np.nan_to_num(np.asarray(image)), 0, 1) * 65535).astype(np.uint16)
    elif layout == "LA;16B":
        samples = _load_as(image, "RGBA").view(">u2").astype(np.uint16)
    elif re.fullmatch(r"RGBA?;16[BLN]", layout):
        # Pillow keeps only the high bytes; told the opposite byte order, it keeps the low ones.
        with _open(source) as again:
            low = _load_as(again, layout[:-1] + _OTHER_BYTE_ORDER[layout[-1]])
        samples = np.asarray(image).astype(np.uint16) << 8 | low
    elif layout in _GREY_SCALES and key is not None:
        # Some versions of Pillow scale the key to 8 bits. That repeats its bits, so the lowest are the same.
        samples, key = np.asarray(image), (key & 255 // _GREY_SCALES[layout]) * _GREY_SCALES[layout]
    else:
        return _rgba8(image)
    return _to_rgba(np.atleast_3d(samples), key)


def _rgba8(image: Image) -> Pixels:
    """The image as RGBA. A large one goes in strips, since Pillow would make three copies of the whole."""
    image.load()  # which may turn it
    width, height = image.size
    if image.mode == "RGBA" and width * height <= _SMALL_PIXELS:
        return np.asarray(image)
    pixels, step = np.empty((height, width, 4), np.uint8), _PIXELS_AT_ONCE // width
    for top in range(0, height, step):
        strip = image.crop((0, top, width, min(top + step, height)))
        pixels[top : top + step] = np.asarray(strip if strip.mode == "RGBA" else strip.convert("RGBA"))
    return pixels


def _stored_layout(image: ImageFile) -> str:
    """Pillow's name for how the file packs its samples."""
    arguments = image.tile[0].args if image.tile and image.format in ("PNG", "TIFF") else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _load_as(image: ImageFile, layout: str) -> Pixels:
    image.tile = [
        tile._replace(args=(layout, *tile.args[1:]) if isinstance(tile.args, tuple) else layout)
        for tile in image.tile
    ]
    return np.array(image)


def _to_rgba(samples: Samples, transparent_color: int | tuple[int, ...] | None) -> Samples:
    channels = samples.shape[2]
    if channels == 4:
        return samples
    rgba = np.full((*samples.shape[:2], 4), np.iinfo(samples.dtype).max, samples.dtype)
    rgba[..., :3] = samples if channels == 3 else samples[..., :1]
    if channels == 2:
        rgba[..., 3] = samples[..., 1]
    elif transparent_color is not None:
        rgba[(samples == np.asarray(transparent_color)).all(axis=2), 3] = 0
    return rgba
