"""A video's sound, checked by decoding it again."""

import subprocess
import wave

import imageio_ffmpeg
import numpy as np
import pytest

from render3d import SceneError, load_scene, render_to
from tests.running import save, wall

RATE = 48_000


def tone(path, seconds, pitch=440, level=0.4, rate=44_100):
    """A mono WAV. `pitch` is one for each second, or one for all."""
    times = np.arange(round(seconds * rate)) / rate
    pitches = np.resize(pitch, int(seconds) + 1)[times.astype(int)]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((np.sin(2 * np.pi * pitches * times) * level * 32767).astype("<i2").tobytes())
    return str(path)


def ffmpeg(*arguments):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True).stdout


def heard(path):
    return np.frombuffer(ffmpeg("-i", path, "-ar", RATE, "-f", "f32le", "-"), "<f4")[::2]


def level(sound, time, pitch=440):
    """The amplitude of one pitch in the 50 ms around a time."""
    window = sound[round((time - 0.025) * RATE) :][: RATE // 20]
    return 2 * abs(np.mean(window * np.exp(-2j * np.pi * pitch * np.arange(len(window)) / RATE)))


def clip(audio, **keys):
    return wall({"color": "red"}, **{"duration": 2, "fps": 5, "audio": audio, **keys})


@pytest.mark.parametrize("kind", ["mp4", "webm", "mov"])
@pytest.mark.parametrize("seconds", [1, 3])
def test_it_is_padded_or_cut_to_the_video(tmp_path, kind, seconds):
    sound = heard(*render_to(clip(tone(tmp_path / "a.wav", seconds)), tmp_path / f"a.{kind}"))
    assert len(sound) / RATE == pytest.approx(2, abs=0.025)
    assert [level(sound, 0.5), level(sound, 1.9)] == pytest.approx([0.4, 0.4 * (seconds > 2)], abs=0.02)


def test_sounds_are_placed_faded_and_added(tmp_path):
    audio = [
        {"file": tone(tmp_path / "a.wav", 5), "fade_in": 0.5, "fade_out": 1},
        {"file": tone(tmp_path / "b.wav", 0.5, 1000), "start": 1, "volume": 0.5, "fade_out": 0.2},
        {
            "file": tone(tmp_path / "c.wav", 3, [2000, 3000, 3000]),
            "start": -1,
            "volume": {"from": 0, "to": 1},
        },
    ]
    sound = heard(*render_to(clip(audio), tmp_path / "a.mov"))
    assert len(sound) == 2 * RATE
    assert [level(sound, t) for t in (0.25, 0.75, 1.75)] == pytest.approx([0.2, 0.4, 0.1], abs=0.005)
    beep = [level(sound, t, 1000) for t in (0.95, 1.05, 1.4, 1.55)]
    assert beep == pytest.approx([0, 0.2, 0.1, 0], abs=0.005)
    assert [level(sound, 0.5, 2000), level(sound, 0.5, 3000)] == pytest.approx([0, 0.1], abs=0.005)


@pytest.mark.parametrize("frames", [range(4, 8), range(4, 8, 2)])
def test_some_frames_get_their_own_part(tmp_path, frames):
    scene = clip({"file": tone(tmp_path / "a.wav", 3, [440, 1000]), "fade_out": 1})
    whole = heard(*render_to(scene, tmp_path / "whole.mov"))
    part = heard(*render_to(scene, tmp_path / "part.mov", frames))
    assert np.array_equal(part, whole[round(0.8 * RATE) : round(1.6 * RATE)])


def test_a_shots_sound_plays_during_that_shot(tmp_path):
    shots = [{}, {"audio": tone(tmp_path / "b.wav", 3, 1000)}, {}]
    sound = heard(
        *render_to(
            clip(tone(tmp_path / "a.wav", 3, [440, 2000, 3000]), duration=1, shots=shots), tmp_path / "a.mov"
        )
    )
    assert [level(sound, t, 1000) for t in (0.9, 1.1, 2.1)] == pytest.approx([0, 0.4, 0], abs=0.005)
    assert level(sound, 2.5, 3000) == pytest.approx(0.4, abs=0.005)


@pytest.mark.parametrize("kind", ["mp3", "flac", "ogg", "opus", "m4a", "aac", "aiff", "webm"])
def test_the_usual_formats_are_read(tmp_path, kind):
    ffmpeg("-i", tone(tmp_path / "a.wav", 1), tmp_path / f"a.{kind}")
    (track,) = load_scene(clip(str(tmp_path / f"a.{kind}"))).audio
    assert track.end == pytest.approx(1, abs=0.06)


def test_a_file_may_change_its_rate_and_channels_midway(tmp_path):
    parts = [
        ffmpeg("-i", tone(tmp_path / "a.wav", 1, pitch), "-ar", rate, "-ac", channels, "-f", "adts", "-")
        for pitch, rate, channels in ((440, 22050, 1), (1000, 44100, 2))
    ]
    (tmp_path / "a.aac").write_bytes(b"".join(parts))
    sound = heard(*render_to(clip(str(tmp_path / "a.aac")), tmp_path / "a.mov"))
    assert level(sound, 0.5) > 0.25 > 0.02 > level(sound, 1.6)
    assert level(sound, 1.6, 1000) > 0.25


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"RIFF" + bytes(range(256)) * 9,
        b"ffconcat version 1.0\nfile a.wav\n",
        b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_damaged_file_or_a_playlist_is_a_located_error(tmp_path, content):
    tone(tmp_path / "a.wav", 1)
    (tmp_path / "b.mp3").write_bytes(content)
    save(tmp_path / "a.yaml", "duration: 1\naudio:\n  - a.wav\n  - b.mp3\n")
    with pytest.raises(SceneError, match=r"a.yaml:4:5: audio\[1\].*b.mp3: cannot read the sound"):
        load_scene(tmp_path / "a.yaml")


PICTURES = ["-f", "lavfi", "-i", "color=size=16x16:rate=5:duration=9"]


@pytest.mark.parametrize(
    ("kind", "options"),
    [(kind, []) for kind in ("wav", "mp3", "aiff", "webm", "flac", "ogg", "opus")]
    + [("mp3", ["-q:a", 4]), ("webm", PICTURES)],
)
def test_a_file_that_is_cut_short_is_an_error_if_the_cut_would_be_heard(tmp_path, kind, options):
    path = tmp_path / f"b.{kind}"
    ffmpeg("-i", tone(tmp_path / "a.wav", 6), *options, path)
    assert load_scene(clip(str(path), duration=10)).audio[0].end == pytest.approx(6, abs=0.06)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert load_scene(clip(str(path), duration=1)).audio[0].end == 1
    with pytest.raises(SceneError, match=r"audio.*cannot read the sound; the file is damaged"):
        load_scene(clip(str(path), duration=10))


@pytest.mark.parametrize(
    "options",
    [
        ["-af", "volume=0:enable='lt(t,3)'", "-q:a", 0, "-f", "mp3"],  # its start suggests a greater length
        ["-t", 60, "-f", "webm"],  # it states 60 s
        ["-c:a", "libvorbis", "-f", "webm"],
    ],
)
def test_a_whole_file_that_does_not_know_its_length_is_read(tmp_path, options):
    (path := tmp_path / "piped").write_bytes(ffmpeg("-i", tone(tmp_path / "a.wav", 6), *options, "-"))
    assert load_scene(clip(str(path), duration=10)).audio[0].end == pytest.approx(6, abs=0.06)


@pytest.mark.parametrize(
    ("kind", "options"), [("mp3", []), ("mp3", ["-metadata", "title=A", "-write_id3v1", 1]), ("opus", [])]
)
def test_tagged_files_that_were_joined_are_heard_in_turn(tmp_path, kind, options):
    for pitch in (440, 1000):
        ffmpeg("-i", tone(tmp_path / "a.wav", 1, pitch), *options, part := tmp_path / f"{pitch}.{kind}")
        with (path := tmp_path / f"both.{kind}").open("ab") as joined:
            joined.write(part.read_bytes())
    sound = heard(*render_to(clip(str(path), duration=3), tmp_path / "a.mov"))
    assert min(level(sound, 0.5), level(sound, 1.2, 1000), level(sound, 1.9, 1000)) > 0.25


def test_an_aiff_that_states_a_pipes_placeholder_length_is_read(tmp_path):
    ffmpeg("-i", tone(tmp_path / "a.wav", 1), path := tmp_path / "a.aiff")
    content = path.read_bytes().replace((44_100).to_bytes(4, "big"), (0x7F000000 // 2).to_bytes(4, "big"), 1)
    path.write_bytes(content)
    assert load_scene(clip(str(path))).audio[0].end == pytest.approx(1)


def test_an_unknown_codec_is_named_as_the_cause(tmp_path):
    tone(path := tmp_path / "a.wav", 1)
    content = path.read_bytes()
    path.write_bytes(content[:20] + b"\x77\x77" + content[22:])  # its format tag
    with pytest.raises(SceneError, match="has no decoder for its codec"):
        load_scene(clip(str(path)))


def test_a_sample_rate_past_the_limit_is_refused(tmp_path):
    highest = tone(tmp_path / "a.wav", 0.1, rate=768_000)
    assert load_scene(clip(highest)).audio[0].end == pytest.approx(0.1)
    with pytest.raises(SceneError, match="sample rate is above the limit"):
        load_scene(clip(tone(tmp_path / "b.wav", 1e-6, rate=10**9)))


def test_a_video_without_sound_is_refused(tmp_path):
    (silent,) = render_to(clip([]), tmp_path / "a.mp4")
    with pytest.raises(SceneError, match="there is no sound in this file"):
        load_scene(clip(str(silent)))


def test_what_is_not_heard_is_said_once(run):
    save("a.json", clip([tone("a.wav", 1), {"file": "a.wav", "start": 9}]))
    status, _, said = run("render", "a.json", "-o", "a.gif", "--max-size", "1MB")
    assert (status, said.count("the audio is left out"), said.count("never heard")) == (0, 1, 1)
