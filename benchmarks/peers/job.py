"""A peer's whole job, from model files to output files: `python -m benchmarks.peers.job JOB.json`."""

import json
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import imageio.v2 as imageio
import numpy as np

from benchmarks.peers.viewers import VIEWERS

_FPS = 30
_AHEAD = 8
_PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
# imageio's defaults are slower: the "medium" preset of x264, and Pillow for GIF.
_ENCODINGS: dict[str, dict[str, Any]] = {
    ".mp4": {"codec": "libx264", "output_params": ["-preset", "veryfast", "-crf", "18"]},
    ".gif": {"codec": "gif", "pix_fmt_out": "pal8", "output_params": ["-filter_complex", _PALETTE]},
}


@contextmanager
def _writer(output: str, size: tuple[int, int], first: int) -> Iterator[Callable[[np.ndarray], object]]:
    if output.endswith(".png"):
        numbers = count(first)
        yield lambda frame: imageio.imwrite(output % next(numbers), frame, compress_level=1)
        return
    import imageio_ffmpeg

    encoding = _ENCODINGS[Path(output).suffix]
    pipe = imageio_ffmpeg.write_frames(output, size, fps=_FPS, quality=None, **encoding)
    pipe.send(None)
    with closing(pipe):
        yield lambda frame: pipe.send(np.ascontiguousarray(frame))


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    os.environ["PYOPENGL_PLATFORM"] = job["backend"].lower()
    window = "vtkEGLRenderWindow" if job["backend"] == "EGL" else "vtkOSOpenGLRenderWindow"
    os.environ["VTK_DEFAULT_OPENGL_WINDOW"] = window
    viewer = VIEWERS[job["peer"]](job["size"], job["background"], job["backend"])
    # Encoding has a thread of its own, so that it overlaps drawing.
    with _writer(job["output"], tuple(job["size"]), job["first"]) as write, ThreadPoolExecutor(1) as encoder:
        pending: deque[Future[object]] = deque()
        for model, cameras in job["models"]:
            viewer.show(model)
            for camera in cameras:
                pending.append(encoder.submit(write, viewer.draw(camera)))
                if len(pending) > _AHEAD:
                    pending.popleft().result()
        for frame in pending:
            frame.result()
    os._exit(0)  # the outputs are complete, so the peer is spared its shutdown


if __name__ == "__main__":
    main()
