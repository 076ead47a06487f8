"""A 1080p video as a texture, against its first picture standing still."""

import subprocess
from collections.abc import Iterator
from functools import partial

import imageio_ffmpeg

from benchmarks.bench import Bench, Row
from benchmarks.groups.growth import frame_cost
from benchmarks.results import Result
from render3d.api import load_scene
from render3d.world.scene import Scene


def _video_texture(name: str, shading: str, bench: Bench) -> Iterator[Result]:
    video, still = bench.folder / f"{name}.mp4", bench.folder / f"{name}.png"
    source = ["-f", "lavfi", "-i", f"testsrc2=1920x1080:30:duration={bench.count(120, 4) / 30}"]
    outputs = ["-pix_fmt", "yuv420p", "-preset", "veryfast", str(video), "-frames:v", "1", str(still)]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "error", *source, *outputs], check=True)

    def screen(texture: str) -> Scene:
        material = {"texture": texture, "shading": shading}
        plane = {
            "type": "plane",
            "size": [1.6, 0.9],
            "rotation": [0, {"from": 0, "to": 20}, 0],
            "material": material,
        }
        camera = {"position": [0, 0, 1.2], "look_at": [0, 0, 0], "fov": 40}
        return load_scene({"size": [1920, 1080], "duration": 4, "camera": camera, "objects": [plane]})

    work = f"A 1080p frame of a 1080p video texture, {shading}"
    result = Result(name, work, "ms", "growth", 2, against="a still texture")
    yield frame_cost(bench, result, screen(str(video)), screen(str(still)))


ROWS = [
    Row(name, partial(_video_texture, name, shading))
    for name, shading in (("video-texture", "smooth"), ("video-texture-unlit", "unlit"))
]
