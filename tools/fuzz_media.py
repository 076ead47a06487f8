"""Intact files to damage, for the readers of drawings, panoramas, fonts, sound, video and library formats."""

import gzip
import io
from pathlib import Path

import av
import numpy as np
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from render3d.output.formats.png import chunk
from tests.models import samples
from tests.models.imported import writing
from tests.models.writing import zipped

Files = dict[str, bytes]  # the first is the one to load

SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="20mm" height="10mm" viewBox="0 0 20 10">
<style>.a { fill: #0a0; stroke: blue; stroke-width: 0.5 }</style>
<defs><linearGradient id="g"><stop offset="0" stop-color="red"/></linearGradient>
<path id="p" d="M 1 1 L 5 1 Q 6 3 5 5 C 4 6 2 6 1 5 A 2 2 0 0 1 1 1 Z" fill-rule="evenodd"/></defs>
<g transform="translate(1, 2) rotate(9)" opacity="0.5"><use href="#p" x="3" class="a"/></g>
<rect x="9" y="1" width="4" height="3" rx="1" fill="url(#g)"/><circle cx="15" cy="5" r="2"/>
<polyline points="0,0 3,4 5,1" fill="none" stroke="red" stroke-dasharray="1 2" stroke-linecap="round"/>
</svg>
"""
_WORD = "مرحبا"
_NOISE = np.random.default_rng(0).random((16, 32, 3), np.float32)


def _scene(body: str) -> Files:
    return {"a.yaml": f"duration: 0.5\nfps: 4\n{body}\n".encode()}


def svg_files() -> list[Files]:
    objects = "{type: svg, file: a.svg, depth: 0.1, bevel: 0.01}", "{type: sprite, image: a.svg}"
    return [{"a.svg": SVG} | _scene(f"objects: [{each}]") for each in objects]


def panorama_files() -> list[Files]:
    encoder = av.CodecContext.create("exr", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 32, 16, "gbrpf32le", 1
    exr = bytes(encoder.encode(av.VideoFrame.from_ndarray(_NOISE, "gbrpf32le"))[0])
    return [{"a.exr": exr}, {"a.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + b"\x90" * 32}]


def tagged_image_files() -> list[Files]:
    avif, png = io.BytesIO(), samples.PICTURE
    Image.new("RGBA", (8, 8), "#8432").save(avif, "AVIF")
    hdr = png[:33] + chunk(b"cICP", bytes([9, 16, 0, 0])) + png[33:]
    return [{"a.avif": avif.getvalue()}, {"a.png": hdr}]


def font_files() -> list[Files]:
    font = TTFont(Path(__file__).parents[1] / "scenes/assets/fonts/arabic.woff2")
    subsetter, found = subset.Subsetter(), []
    subsetter.populate(text=_WORD)
    subsetter.subset(font)
    for font.flavor in (None, "woff", "woff2"):
        font.save(data := io.BytesIO())
        found += [
            {"a.ttf": data.getvalue()}
            | _scene(f"objects: [{{type: text, text: {_WORD}, font: a.ttf{more}}}]")
            for more in ("", ", depth: 0.1")
        ]
    return found


def _encoded(container: str, codec: str, frames: list, **settings: object) -> bytes:
    with av.open(data := io.BytesIO(), "w", container) as file:
        stream = file.add_stream(codec, **settings)
        for frame in (*frames, None):
            file.mux(stream.encode(frame))
    return data.getvalue()


def sound_files() -> list[Files]:
    frame = av.AudioFrame.from_ndarray(_NOISE.reshape(1, -1), "flt", "stereo")
    frame.rate = 48_000
    kinds = {"wav": "pcm_s16le", "mp3": "mp3", "flac": "flac", "ogg": "libopus", "mp4": "aac"}
    return [{"a": _encoded(kind, codec, [frame], rate=48_000)} for kind, codec in kinds.items()]


def video_files() -> list[Files]:
    return [
        {f"a.{kind}": _encoded(kind, codec, frames, rate=4, width=32, height=16)}
        | _scene(f"background: {{image: a.{kind}}}")
        for kind, codec in (("mp4", "mpeg4"), ("webm", "libvpx"))
        for frames in [
            [av.VideoFrame.from_ndarray((_NOISE * n).astype(np.uint8), "rgb24") for n in (99, 255)]
        ]
    ]


def shot_files() -> list[Files]:
    video = b"""fps: 4
params: {tint: red}
shots:
  - {duration: 1, objects: [{type: include, file: b.yaml, params: {tint: "${tint}"}, opacity: 0.5}]}
  - duration: 1
    transition: {type: fade, duration: 0.5}
    objects: [{type: group, rows: [{x: 1}, {x: 2}], children: [{type: tube, points: "[u, x, u * u]"}]}]
"""
    part = (
        b"fps: 4\nparams: {tint: blue}\nobjects: [{type: box, radius: 0.1, material: {color: '${tint}'}}]\n"
    )
    return [{"a.yaml": video, "b.yaml": part}]


def point_files() -> list[Files]:
    table = b"x,y,z,heat,tint\n0,0,0,1.5,red\n1,2,3,-2,#123\n2,1e1,0,0,blue\n"
    objects = "{type: points, file: a.csv, values: heat}", "{type: points, file: a.csv, colors: tint}"
    rows = "{type: group, rows: a.csv, children: [{type: box, scale: {expr: heat}}]}"
    return [{"a.csv": table} | _scene(f"objects: [{each}]") for each in (*objects, rows)]


def archive_files() -> list[Files]:
    (files, *_), (stl, *_) = samples.obj_files(), samples.stl_files()[0].values()
    return [{"a.zip": zipped(files)}, {"a.stl.gz": gzip.compress(stl)}]


def library_files(suffix: str) -> list[Files]:
    write = {
        "3mf": lambda: writing.threemf(writing.threemf_object(1), '<item objectid="1"/>'),
        "fbx": writing.fbx,
        "dae": writing.collada,
        "3ds": writing.three_ds,
        "amf": writing.amf,
        "step": writing.step,
    }
    data = write[suffix]()
    return [{f"a.{suffix}": data.encode() if isinstance(data, str) else data, "a.png": samples.PICTURE}]
