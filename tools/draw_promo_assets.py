"""Makes the logo, the phone's screen and its recording, and the jingle in scenes/assets.

Run it as `python tools/draw_promo_assets.py`.
"""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import imageio_ffmpeg
import numpy as np

from render3d.image.svg.raster import rasterize
from render3d.numeric.portable import uniform

ROOT = Path(__file__).parent.parent
ASSETS = ROOT / "scenes" / "assets"
FONT = ROOT / "render3d" / "typography" / "fonts" / "Inter-SemiBold.otf"

LOGO = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 320 220">
  <style>
    .ring { fill: none; stroke: url(#ice); stroke-width: 15; stroke-linecap: round }
    .spark { fill: #ffd166 }
  </style>
  <defs>
    <linearGradient id="dusk" x2="0.8" y2="1">
      <stop offset="0.1" stop-color="#ffb347"/>
      <stop offset="0.5" stop-color="#ff4d7e"/>
      <stop offset="1" stop-color="#7b3cff"/>
    </linearGradient>
    <linearGradient id="ice">
      <stop stop-color="#38d9ff"/>
      <stop offset="1" stop-color="#f2fbff"/>
    </linearGradient>
    <clipPath id="near"><path d="M-160 0H160V60H-160Z"/></clipPath>
    <clipPath id="beside"><path d="M-160-99H-70V99H-160ZM70-99H160V99H70Z"/></clipPath>
    <ellipse id="orbit" class="ring" rx="142" ry="42"/>
    <path id="spark" d="M0-20Q4-4 20 0 4 4 0 20-4 4-20 0-4-4 0-20Z"/>
  </defs>
  <g transform="translate(160 110)">
    <use href="#orbit" transform="rotate(-20)" clip-path="url(#beside)"/>
    <path fill="url(#dusk)" fill-rule="evenodd"
          d="M-90 0a90 90 0 1 0 180 0 90 90 0 1 0-180 0Z
             M-20-58Q-14-32 12-26-14-20-20 6-26-20-52-26-26-32-20-58Z"/>
    <use href="#orbit" transform="rotate(-20)" clip-path="url(#near)"/>
    <use href="#spark" class="spark" transform="translate(112 62) scale(1.1)"/>
  </g>
</svg>
"""

SCREEN, SCREEN_FPS, SCREEN_SECONDS = (432, 912), 25, 4
WEEK = (0.45, 0.7, 0.55, 0.85, 0.4, 0.65, 1.0)
SAMPLE_RATE, JINGLE_SECONDS = 44100, 7


def eased(time: float, start: float, seconds: float) -> float:
    share = min(max((time - start) / seconds, 0), 1)
    return share * share * (3 - 2 * share)


def label(text: str, x: float, y: float, size: int, fill: str = "#fff", anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" font-size="{size}" fill="{fill}" text-anchor="{anchor}">{text}</text>'


def pill(x: float, y: float, width: float, height: float, radius: float, fill: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}"/>'


def app_screen(time: float) -> str:
    """A step counter that fills up, cheers, and winds back so that the recording loops."""
    kept = 1 - eased(time, 3.4, 0.55)
    progress = 0.24 + 0.76 * eased(time, 0.15, 1.6) * kept
    ring = 'cx="216" cy="338" r="128" fill="none" stroke-width="34" stroke-linecap="round"'
    arc = f'stroke-dasharray="{805 * progress} 900" transform="rotate(-90 216 338)"'
    parts = [
        pill(0, 0, *SCREEN, 0, "#17143a"),
        label("9:30", 54, 50, 21),
        pill(156, 24, 120, 36, 18, "#000"),
        pill(340, 34, 36, 17, 5, "#fff"),
        label("Today", 36, 146, 46),
        f'<circle {ring} stroke="#2d2866"/>',
        f'<circle {ring} stroke="#ff5c8a" {arc}/>',
        label(f"{round(progress * 10_000):,}", 216, 348, 56, anchor="middle"),
        label("steps", 216, 386, 26, "#a9a3e8", "middle"),
        pill(24, 522, 384, 250, 32, "#231f55"),
        pill(24, 792, 384, 72, 36, "#6c4dff"),
        label("Start a walk", 216, 837, 27, anchor="middle"),
        pill(146, 888, 140, 6, 3, "#fff"),
    ]
    for day, (initial, share) in enumerate(zip("MTWTFSS", WEEK, strict=True)):
        x, height = 50 + 50 * day, 32 + (share * 168 - 32) * eased(time, 0.3 + 0.12 * day, 0.6) * kept
        parts.append(pill(x, 718 - height, 32, height, 12, "#ff5c8a" if share == 1 else "#38d9ff"))
        parts.append(label(initial, x + 16, 751, 20, "#a9a3e8", "middle"))
    drop = 190 * (eased(time, 1.8, 0.35) - eased(time, 3.1, 0.35) - 1)
    tick = (
        '<path d="M58 128l10 10 18-20" fill="none" stroke="#17143a" stroke-width="7" stroke-linecap="round"/>'
    )
    banner = pill(24, 86, 384, 84, 30, "#ffd166") + tick + label("Goal reached!", 106, 139, 32, "#17143a")
    parts.append(f'<g transform="translate(0 {drop})">{banner}</g>')
    return on_screen("".join(parts))


def on_screen(content: str) -> str:
    return '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">{}</svg>\n'.format(
        *SCREEN, content
    )


def jingle() -> np.ndarray:
    """A whoosh as the logo spins, chimes as it lands, and a chord with a pop for the confetti."""
    time = np.arange(JINGLE_SECONDS * SAMPLE_RATE) / SAMPLE_RATE

    def note(pitch: int, start: float, attack: float, decay: float, brightness: float) -> np.ndarray:
        age, hertz = np.maximum(time - start, 0), 440 * 2 ** ((pitch - 69) / 12)
        wave = np.sin(
            2 * np.pi * hertz * age + brightness * np.exp(-4 * age) * np.sin(4 * np.pi * hertz * age)
        )
        return wave * (1 - np.exp(-age / attack)) * np.exp(-age / decay)

    noise = np.convolve(uniform(("jingle",), len(time)) - 0.5, np.hanning(24) / 6, "same")
    sound = noise * (
        0.35 * np.exp(-(((time - 0.5) / 0.25) ** 2)) + np.exp(-30 * abs(time - 3.2)) * (time > 3.2)
    )
    sound += sum(0.16 * note(pitch, 0, 0.8, 1.6, 0) for pitch in (53, 60, 64))
    sound += sum(0.16 * note(pitch, 2.6, 0.25, 2.2, 0.4) for pitch in (36, 48, 55, 64))
    melody = {72: 0.9, 76: 1.05, 81: 1.2, 67: 2.75, 74: 2.9, 79: 3.05, 84: 3.2, 88: 4.0}
    chimes = sum(0.2 * note(pitch, start, 0.004, 0.45, 1.2) for pitch, start in melody.items())
    sound += sum(0.35**echo * np.pad(chimes, (echo * 13230, 0))[: len(time)] for echo in range(4))
    return (0.8 * sound / np.abs(sound).max()).astype("<f4")


def encode(name: str, data: bytes, source: str, target: str) -> None:
    command = [
        imageio_ffmpeg.get_ffmpeg_exe(),
        "-y",
        "-v",
        "error",
        *source.split(),
        "-i",
        "-",
        *target.split(),
    ]
    subprocess.run([*command, "-bitexact", str(ASSETS / name)], input=data, check=True)


def main() -> None:
    (ASSETS / "logo.svg").write_text(LOGO, encoding="utf-8", newline="\n")
    (ASSETS / "screen.svg").write_text(
        on_screen(pill(0, 0, *SCREEN, 57, "#000")), encoding="utf-8", newline="\n"
    )
    screens = (app_screen(frame / SCREEN_FPS) for frame in range(SCREEN_FPS * SCREEN_SECONDS))
    encode(
        "recording.mp4",
        b"".join(rasterize(ElementTree.fromstring(each), "screen", [FONT]).tobytes() for each in screens),
        "-f rawvideo -pix_fmt rgba -s {}x{} -r {}".format(*SCREEN, SCREEN_FPS),
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p -crf 18 -preset slow",
    )
    encode("jingle.mp3", jingle().tobytes(), f"-f f32le -ar {SAMPLE_RATE} -ac 1", "-b:a 64k")


if __name__ == "__main__":
    main()
