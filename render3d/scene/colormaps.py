"""Colormaps: evenly spaced sRGB colours that numbers from 0 to 1 run through.

viridis and magma are by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0), and turbo is by Anton
Mikhailov (copyright 2019 Google LLC, Apache License 2.0). Every fifth of their 256 colours is kept, which
gives the others to within one 8-bit level. diverging is ColorBrewer's RdBu, reversed, by Cynthia Brewer
(colorbrewer2.org, Apache License 2.0).
"""

import numpy as np

from render3d.numeric.arrays import Floats

_HEX = {
    "viridis": (
        "440154 46085c 471063 481769 481d6f 482475 472a7a 46307e 453781 433d84 414287 3f4889 3d4e8a "
        "3a538b 38598c 355e8d 33638d 31688e 2e6d8e 2c718e 2a768e 297b8e 27808e 25848e 23898e 218e8d "
        "20928c 1f978b 1e9c89 1fa188 21a585 24aa83 28ae80 2eb37c 35b779 3dbc74 46c06f 50c46a 5ac864 "
        "65cb5e 70cf57 7cd250 89d548 95d840 a2da37 b0dd2f bddf26 cae11f d8e219 e5e419 f1e51d fde725 "
    ),
    "magma": (
        "000004 02020b 050416 090720 0e0b2b 140e36 1a1042 21114e 29115a 311165 390f6e 420f75 4a1079 "
        "52137c 5a167e 621980 6a1c81 721f81 792282 812581 892881 912b81 992d80 a1307e aa337d b2357b "
        "ba3878 c23b75 ca3e72 d2426f d9466b e04c67 e75263 ec5860 f1605d f4695c f7725c f97b5d fb8560 "
        "fc8e64 fd9869 fea16e feaa74 feb47b febd82 fec68a fecf92 fed89a fde2a3 fdebac fcf4b6 fcfdbf "
    ),
    "turbo": (
        "30123b 36215f 3b2f80 3f3e9c 424bb5 4559cb 4666dd 4773eb 4680f6 458cfd 4099ff 38a5fb 2fb2f4 "
        "27bee9 1fc9dd 1ad4d0 18ddc2 1ae4b6 22ebaa 2ff19b 3ff68a 52fa7a 65fd69 79fe59 8bff4b 9cfe40 "
        "a9fb39 b7f735 c3f134 d0ea34 dbe236 e5d938 eecf3a f5c53a faba39 fdae35 fea130 fe932a fc8423 "
        "f9751d f46617 ef5811 e84b0c e14109 d83706 ce2d04 c32503 b71d02 a91601 9b0f01 8b0902 7a0403 "
    ),
    "diverging": "053061 2166ac 4393c3 92c5de d1e5f0 f7f7f7 fddbc7 f4a582 d6604d b2182b 67001f",
    "grey": "000000 ffffff",
}
COLORMAPS = tuple(_HEX)


def stops_of(name: str) -> Floats:
    """(stops, 4): sRGB and alpha."""
    levels = np.frombuffer(bytes.fromhex(_HEX[name]), np.uint8).reshape(-1, 3)
    return np.hstack([levels / 255, np.ones((len(levels), 1))])


def mapped(stops: Floats, shares: Floats) -> Floats:
    """One channel's stops, read at shares that are held between 0 and 1. NaN stays NaN."""
    place = np.clip(shares, 0, 1) * (len(stops) - 1)
    index = np.fmin(place, len(stops) - 2).astype(np.intp)
    channel: Floats = stops[index] + (place - index) * np.diff(stops)[index]
    return channel


def named_channel(name: str, channel: int, shares: Floats) -> Floats:
    return mapped(stops_of(name)[:, channel], shares)
