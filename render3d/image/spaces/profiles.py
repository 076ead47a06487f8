"""Colour profiles: which one an image declares, and conversion from it by Little CMS."""

from __future__ import annotations

import io
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from render3d.errors import log
from render3d.image.spaces.hdr import tone_mapped
from render3d.image.spaces.icc import REC_2020_PRIMARIES, SRGB_PRIMARIES, icc_from_codes
from render3d.image.spaces.tags import Encoding, declarations
from render3d.numeric.arrays import Pixels, Samples

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageCms import ImageCmsTransform
    from PIL.ImageFile import ImageFile

_PIXELS_AT_ONCE = 1 << 18
_PLAIN = Encoding()
_MODES = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}  # by the colour space in a profile's header


@dataclass(frozen=True)
class Profile:
    """What an image's stored values mean."""

    name: str
    icc: bytes
    encoding: Encoding = _PLAIN

    @property
    def mode(self) -> str | None:
        """Pillow's name for the values that it describes."""
        return _MODES.get(self.icc[16:20])


SRGB = Profile("sRGB", icc_from_codes(SRGB_PRIMARIES))
WIDE_GAMUT = Profile("Rec. 2020", icc_from_codes(REC_2020_PRIMARIES))


def declared_profile(image: ImageFile, name: str) -> Profile:
    """The profile of an image that is open but not loaded; `SRGB` itself for none, or for any like it.

    One that cannot be used is passed over with a warning, as browsers pass over it.
    """
    for declaration in declarations(image, name):
        if profile := _usable(*declaration, image.mode):
            return SRGB if profile.mode != "CMYK" and equivalent(profile, SRGB) else profile
        log.warning("%s: its colour profile is damaged or does not suit it, and is ignored", name)
    return SRGB


@lru_cache(16)
def equivalent(first: Profile, second: Profile) -> bool:
    """Whether two RGB or grey profiles agree to one level. The many files of one standard differ so."""
    if first.encoding != second.encoding:
        return False
    if first.icc == second.icc:
        return True
    colors = np.repeat(np.arange(256, dtype=np.uint8), 4).reshape(1, -1, 4)
    if first.mode == second.mode == "RGB":
        colors = np.hstack([colors, 51 * np.indices((6, 6, 6, 1), np.uint8).reshape(4, -1).T[None]])
    elif first.mode != second.mode and SRGB not in (first, second):
        return False
    seen = [convert(colors, profile, WIDE_GAMUT).astype(int) for profile in (first, second)]
    return bool(np.abs(seen[0] - seen[1]).max() <= 1)


def convert(samples: Samples, source: Profile, target: Profile = SRGB) -> Samples:
    """RGBA samples in another profile, with the same depth and alpha."""
    if source is target:
        return samples
    if source.encoding != _PLAIN:
        samples = _decoded(samples, source.encoding)
    if source.icc == target.icc:
        return samples
    converted = np.array(samples, order="C")
    pixels = converted.reshape(-1, 4)
    for start in range(0, len(pixels), _PIXELS_AT_ONCE):
        colors = pixels[start : start + _PIXELS_AT_ONCE, :3]
        if samples.dtype == np.uint8:
            colors[:] = _convert_bytes(colors, source, target)
        else:
            # Pillow converts only 8 bits, so each value is interpolated between the levels around it.
            level, share = np.divmod(colors, 257)
            below, above = (
                _convert_bytes(np.minimum(level + step, 255), source, target).astype(np.int32)
                for step in (0, 1)
            )
            colors[:] = 257 * below + (above - below) * share
    return converted


def _decoded(samples: Samples, encoding: Encoding) -> Samples:
    """In the full range, and tone-mapped if they are HDR."""
    top = int(np.iinfo(samples.dtype).max)
    levels, step = np.arange(top + 1), (top + 1) // 256
    shares = np.clip((levels - 16 * step) / (219 * step), 0, 1) if encoding.narrow else levels / top
    if encoding.hdr:
        deep = np.rint(shares * 65535).astype(np.uint16)[samples]
        decoded = tone_mapped(deep, *encoding.hdr).astype(samples.dtype) * samples.dtype.type(top // 255)
    else:
        decoded = np.rint(shares * top).astype(samples.dtype)[samples]
    decoded[..., 3] = samples[..., 3]
    return np.asarray(decoded)


def cmyk_to_srgb(image: Image, profile: Profile) -> Image:
    return _transform(profile, SRGB).apply(image)


def _convert_bytes(colors: Samples, source: Profile, target: Profile) -> Pixels:
    """For (n, 3) values up to 255."""
    from PIL import Image

    transform, colors = _transform(source, target), colors.astype(np.uint8)
    if source.mode == "L":
        greys = Image.frombytes("L", (256, 1), bytes(range(256)))
        return np.asarray(transform.apply(greys)).reshape(-1, 3).take(colors[:, 0], axis=0)
    return np.asarray(transform.apply(Image.fromarray(colors[None]))).reshape(-1, 3)


@lru_cache(16)
def _transform(source: Profile, target: Profile) -> ImageCmsTransform:
    from PIL import ImageCms

    # Without its cache of the last pixel, a transform can serve many threads.
    flags = ImageCms.Flags.NOCACHE
    if source.mode == "L":  # else it is approximated by 33 points, which is far off in the shadows
        flags |= ImageCms.Flags.NOOPTIMIZE
    first, second = (ImageCms.ImageCmsProfile(io.BytesIO(each.icc)) for each in (source, target))
    return ImageCms.ImageCmsTransform(first, second, str(source.mode), "RGB", flags=flags)


def _usable(label: str, icc: bytes, encoding: Encoding, image_mode: str) -> Profile | None:
    """The profile, if it can convert such an image. With no label, it goes by its own description."""
    if icc == SRGB.icc:
        return Profile(label, icc, encoding)
    from PIL import Image, ImageCms

    is_grey = Image.getmodebase(image_mode) == "L"
    suitable = ("CMYK",) if image_mode == "CMYK" else ("RGB", "L") if is_grey else ("RGB",)
    with suppress(OSError, ValueError, ImageCms.PyCMSError):
        description = ImageCms.ImageCmsProfile(io.BytesIO(icc)).profile.profile_description or "unnamed"
        profile = Profile(label or repr(description[:80]), icc, encoding)
        if profile.mode in suitable:
            _transform(profile, SRGB)
            return profile
    return None
