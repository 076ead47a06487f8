"""Arrays and Pillow images as textures and panoramas. The results share no memory with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.errors import AssetError
from render3d.image.color import to_linear
from render3d.limits import MAX_IMAGE_PIXELS
from render3d.numeric.arrays import Floats, Pixels


def pixels_of(image: Any) -> Pixels:
    """Floats run from 0 to 1, uint16 to 65535, and other whole numbers to 255."""
    samples = _samples(image)
    if samples.dtype != np.uint8:
        white = 1 if samples.dtype.kind in "fb" else 65535 if samples.dtype.name == "uint16" else 255
        low, high = float(samples.min()), float(samples.max())
        if not -1e-4 <= low <= high <= white + 1e-4:
            raise AssetError(f"an image of {samples.dtype} runs from 0 to {white}, not {low:g} to {high:g}")
        samples = np.rint(samples.astype(np.float32) * np.float32(255 / white))
    pixels, channels = np.full((*samples.shape[:2], 4), 255, np.uint8), samples.shape[2]
    pixels[..., :3] = samples[..., : 3 if channels > 2 else 1]
    if channels in (2, 4):
        pixels[..., 3] = samples[..., -1]
    return pixels


def radiance_of(image: Any) -> Floats:
    """Floats are linear light, of any strength. Whole numbers are sRGB."""
    samples = _samples(image)
    if samples.dtype.kind != "f":
        return np.minimum(to_linear(np.arange(256) / 255), 1).astype(np.float32)[pixels_of(samples)[..., :3]]
    light = samples[..., : 3 if samples.shape[2] > 2 else 1]
    return np.broadcast_to(light, (*light.shape[:2], 3)).astype(np.float32, order="C")


def _samples(image: Any) -> NDArray[Any]:
    """(height, width, channels)."""
    if not isinstance(image, np.ndarray):
        try:
            image = np.asarray(image if image.mode.startswith(("I", "F")) else image.convert("RGBA"))
        except (OSError, ValueError) as error:
            raise AssetError(f"cannot read the image: {error}") from None
    samples: NDArray[Any] = np.asarray(image[..., None] if image.ndim == 2 else image)
    if samples.ndim != 3 or samples.shape[2] > 4 or not samples.size:
        shapes = "(height, width) or (height, width, channels), with up to 4 channels"
        raise AssetError(f"an image has the shape {shapes}, not {image.shape}")
    if samples.dtype.kind not in "biuf":
        raise AssetError(f"an image holds numbers, not {samples.dtype}")
    if (count := samples.shape[0] * samples.shape[1]) > MAX_IMAGE_PIXELS:
        raise AssetError(f"the image's {count:,} pixels are past the limit of {MAX_IMAGE_PIXELS:,}")
    return samples
