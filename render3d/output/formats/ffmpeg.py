"""Video through the FFmpeg that imageio-ffmpeg ships, in a process of its own.

That library's `write_frames` ignores FFmpeg's exit status and lets it print, so it is run from here.
"""

import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import imageio_ffmpeg

from render3d.errors import OutputError
from render3d.limits import MAX_VIDEO_PIXELS
from render3d.numeric.arrays import Pixels
from render3d.output.writer import MAX_LOSS, Draft, Writer
from render3d.sound.track import SAMPLE_RATE

_THREADS = 8  # the same everywhere, since x264 gives other pixels with another count
_PIPE_BYTES = 1 << 20  # Linux's usual 64 KiB takes some sixty context switches a frame
_TO_BT709 = "scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd"
_TAGS = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"


def _sound_input(draft: Draft) -> tuple[str, ...]:
    """Mix the sound of the clip's frames into a file beside the draft, and say how FFmpeg reads it."""
    from render3d.sound.mixing import mix_tracks

    clip, path = draft.clip, draft.path.with_suffix(".sound")
    start = clip.numbers.start / (clip.fps * clip.numbers.step)
    with draft.open(path) as file:
        mix_tracks(clip.audio, float(start), float(len(clip.numbers) / clip.fps), file)
    return "-f", "f32le", "-ar", str(SAMPLE_RATE), "-ac", "2", "-i", f"file:{path}"


def sound_rate(best: int, loss: int) -> str:
    """Bits a second, for FFmpeg: from `best` thousand down to a quarter of that."""
    return f"{best - best * 3 * loss // (4 * MAX_LOSS)}k"


class FfmpegWriter(Writer):
    """Takes RGBA frames of `size`. FFmpeg converts them to `pixel_format`, and applies `encoding`.

    Frames that are `converted` come in that format already, as BT.709. If the clip has sound,
    `sound_encoding` is applied to that.
    """

    def __init__(
        self,
        draft: Draft,
        size: tuple[int, int],
        pixel_format: str,
        encoding: Sequence[str],
        sound_encoding: Sequence[str],
        converted: bool = False,
    ) -> None:
        clip = draft.clip
        self.numbers = clip.numbers
        if size[0] * size[1] > MAX_VIDEO_PIXELS:
            raise OutputError(f"{draft.name}: a video's frame holds at most {MAX_VIDEO_PIXELS:,} pixels")
        try:
            program = imageio_ffmpeg.get_ffmpeg_exe()
        except RuntimeError as error:
            raise OutputError(f"{draft.name}: {error}") from error
        given, filters = (pixel_format, _TAGS) if converted else ("rgba", f"{_TO_BT709},{_TAGS}")
        command = [
            *(program, "-nostdin", "-loglevel", "error", "-xerror", "-filter_threads", "1"),
            *("-f", "rawvideo", "-pixel_format", given, "-video_size", f"{size[0]}x{size[1]}"),
            *("-framerate", str(clip.fps), "-i", "pipe:0"),
            *((*_sound_input(draft), *sound_encoding) if clip.audio else ()),
            *("-vf", filters, "-pix_fmt", pixel_format, "-threads", str(_THREADS), *encoding),
            f"file:{draft.path}",  # without the prefix, a colon in the path would name a protocol
        ]
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
        except OSError as error:
            raise OutputError(f"{draft.name}: cannot start FFmpeg ({program}): {error.strerror}") from error
        assert self._process.stdin and self._process.stderr
        self._pipe = self._process.stdin
        # Messages go to a pipe, since a full disk could not take them, and are read lest it fill.
        draft.cleanup.enter_context(self._process.stderr)
        self._messages = draft.cleanup.enter_context(ThreadPoolExecutor(1)).submit(self._process.stderr.read)
        draft.cleanup.callback(self._stop)
        if sys.platform == "linux":
            import fcntl

            with suppress(PermissionError):  # past the user's allowance of pipe memory
                fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def write(self, number: int, payload: Pixels) -> None:
        try:
            self._pipe.write(payload.data)
        except OSError as error:
            raise self._failure() from error

    def finish(self) -> None:
        try:
            self._pipe.close()
        except OSError as error:
            raise self._failure() from error
        if self._process.wait():
            raise self._failure()

    def _failure(self) -> OSError:
        status = self._process.wait()
        if status < 0:
            return OSError(f"FFmpeg was stopped ({signal.strsignal(-status)})")
        lines = self._messages.result().decode(errors="replace").splitlines()
        cause = lines[0].rpartition("] ")[2] if lines else f"exit status {status}"
        return OSError(f"FFmpeg failed: {cause}")

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._pipe.close()
