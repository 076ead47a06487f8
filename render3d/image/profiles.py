"""Colour profiles: which one an image declares, and conversion from it by Little CMS."""

from __future__ import annotations

import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from render3d.errors import log
from render3d.image import png_color
from render3d.numeric.arrays import Pixels, Samples

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageCms import ImageCmsTransform
    from PIL.ImageFile import ImageFile

_PIXELS_AT_ONCE = 1 << 18
_MODES = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}  # by the colour space in a profile's header


@dataclass(frozen=True)
class Profile:
    """What an image's stored values mean."""

    name: str
    icc: bytes

    @property
    def mode(self) -> str | None:
        """Pillow's name for the values that it describes."""
        return _MODES.get(self.icc[16:20])


SRGB = Profile("sRGB", png_color.icc_from_cicp(png_color.SRGB_CICP))
WIDE_GAMUT = Profile("Rec. 2020", png_color.icc_from_cicp(png_color.REC_2020_CICP))


def declared_profile(image: ImageFile, name: str) -> Profile:
    """The profile of an image that is open but not loaded; `SRGB` itself for none, or for any like it.

    One that cannot be used is passed over with a warning, as browsers pass over it.
    """
    declared: Iterable[tuple[str, bytes]] = ()
    if image.format == "PNG":
        declared = png_color.declarations(image, name)
    elif icc := image.info.get("icc_profile"):
        declared = [("", icc)]
    for label, data in declared:
        if profile := _usable(label, data, image.mode):
            return SRGB if profile.mode != "CMYK" and equivalent(profile, SRGB) else profile
        log.warning("%s: its colour profile is damaged or does not suit it, and is ignored", name)
    return SRGB


@lru_cache(16)
def equivalent(first: Profile, second: Profile) -> bool:
    """Whether two RGB or grey profiles agree to one level. The many files of one standard differ so."""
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


def _usable(label: str, icc: bytes, image_mode: str) -> Profile | None:
    """The profile, if it can convert such an image. With no label, it goes by its own description."""
    if icc == SRGB.icc:
        return SRGB
    from PIL import Image, ImageCms

    is_grey = Image.getmodebase(image_mode) == "L"
    suitable = ("CMYK",) if image_mode == "CMYK" else ("RGB", "L") if is_grey else ("RGB",)
    with suppress(OSError, ValueError, ImageCms.PyCMSError):
        description = ImageCms.ImageCmsProfile(io.BytesIO(icc)).profile.profile_description or "unnamed"
        profile = Profile(label or repr(description[:80]), icc)
        if profile.mode in suitable:
            _transform(profile, SRGB)
            return profile
    return None
