"""ICC profiles for colour spaces that are given by their codes in ITU-T H.273, or by their numbers."""

import struct
from collections.abc import Sequence

import numpy as np

from render3d.numeric.arrays import Floats

SRGB_PRIMARIES, REC_2020_PRIMARIES, SRGB_CURVE = 1, 9, 13
VIDEO_CURVES = (1, 6, 14, 15)

_D65 = (0.3127, 0.329)
# By code: the x and y of white, red, green and blue, as cHRM lists them.
PRIMARIES = {
    1: (*_D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06),  # sRGB
    5: (*_D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),  # PAL
    6: (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07),  # NTSC
    9: (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # Rec. 2020
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # DCI P3
    12: (*_D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
# By code: the parameters of an ICC curve. Video's curves are shown with a gamma of 2.4, as in BT.1886.
_SRGB_PARAMETERS = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
CURVES = {4: (2.2,), 5: (2.8,), 8: (1.0,), 13: _SRGB_PARAMETERS, **dict.fromkeys(VIDEO_CURVES, (2.4,))}

_D50 = (0.9642, 1.0, 0.8249)  # the white of every ICC profile, in XYZ
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def icc_from_codes(primaries: int, curve: int = SRGB_CURVE) -> bytes:
    return _icc(PRIMARIES[primaries], CURVES[curve])


def icc_from_gamma(gamma: float, primaries: Sequence[float]) -> bytes:
    """For a PNG's gAMA and cHRM. Empty if they make no colour space."""
    try:
        with np.errstate(all="raise"):
            return _icc(primaries, (1 / gamma,))
    except (ArithmeticError, ValueError, struct.error):
        return b""


def to_srgb_primaries(primaries: int) -> Floats:
    """The matrix that takes linear light from these primaries to sRGB's."""
    return _apply(_inverse(_colorants(PRIMARIES[SRGB_PRIMARIES]).T), _colorants(PRIMARIES[primaries])).T


def _icc(primaries: Sequence[float], curve: Sequence[float]) -> bytes:
    """The smallest version 4 profile of a display: three colorants, and one curve for all."""

    def fixed(*values: float) -> bytes:
        return struct.pack(f">{len(values)}i", *(round(value * 65536) for value in values))

    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(*_D50)}
    for channel, xyz in zip((b"r", b"g", b"b"), _colorants(primaries).tolist(), strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(*xyz)
        tags[channel + b"TRC"] = struct.pack(">4s4xH2x", b"para", 3 * (len(curve) > 1)) + fixed(*curve)
    table, offset = b"", 132 + 12 * len(tags)
    for signature, body in tags.items():
        table += struct.pack(">4sII", signature, offset, len(body))
        offset += len(body)
    header = struct.pack(">I4xB3x12s12x4s28x12s48x", offset, 4, b"mntrRGB XYZ ", b"acsp", fixed(*_D50))
    return header + len(tags).to_bytes(4) + table + b"".join(tags.values())


def _colorants(primaries: Sequence[float]) -> Floats:
    """Red, green and blue as rows of XYZ, adapted by Bradford's method so that they add up to D50."""
    x, y = np.reshape(primaries, (4, 2)).T
    white, *colors = np.column_stack([x, y, 1 - x - y])
    white = white / white[1]
    scaled = np.array(colors) * _apply(_inverse(np.transpose(colors)), white)[:, None]
    gains = _apply(_BRADFORD, np.array(_D50)) / _apply(_BRADFORD, white)
    return _apply(_inverse(_BRADFORD), gains * _apply(_BRADFORD, scaled))


def _apply(matrix: Floats, vectors: Floats) -> Floats:
    product: Floats = (matrix * vectors[..., None, :]).sum(axis=-1)
    return product


def _inverse(matrix: Floats) -> Floats:
    cofactors = np.cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]])
    inverse: Floats = cofactors.T / (matrix[0] * cofactors[0]).sum()
    return inverse
