"""A frame's arrays as a NumPy archive, which `numpy.load` reads without pickle."""

import io
import zipfile
from typing import Any

import numpy as np

from render3d.output.formats.still import StillWriter


def encode_npz(frame: Any) -> bytes:
    """Of a whole `Frame`. `numpy.savez_compressed` has no fast level of compression."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in frame.arrays().items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return file.getvalue()


class NpzWriter(StillWriter):
    prepare = staticmethod(encode_npz)
