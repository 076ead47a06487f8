"""JPEG stills."""

import io

from PIL import Image

from render3d.numeric.arrays import Pixels
from render3d.output.formats.still import StillWriter

QUALITY = 92


def encode_jpeg(frame: Pixels) -> bytes:
    height, width = frame.shape[:2]
    file = io.BytesIO()
    image = Image.frombuffer("RGBX", (width, height), frame, "raw", "RGBX", 0, 1)
    # Colour at full resolution: rendered edges are sharper than a camera's, and would smear.
    image.save(file, "JPEG", quality=QUALITY, subsampling="4:4:4")
    return file.getvalue()


class JpegWriter(StillWriter):
    prepare = staticmethod(encode_jpeg)
