import numpy as np
import pytest

from tests.output.clips import flat, moving_square, read, read_with_ffmpeg, read_with_pillow, write

SIZE = (256, 192)


def rainbow():
    frame = flat((0, 0, 90), SIZE)
    frame[..., 0] = np.arange(256)
    frame[..., 1] = np.arange(192)[:, None]
    return frame


def test_few_colours_are_all_exact(tmp_path):
    frames = [flat((number, 100, 101 + number % 2)) for number in range(100)]
    write(frames, tmp_path / "a.gif")
    assert (read(tmp_path / "a.gif") == frames).all()


def test_flat_colours_are_exact_among_many_even_when_brief(tmp_path):
    frames = [rainbow() for _ in range(40)]
    for frame in frames:
        frame[:40, :40, :3] = (101, 57, 93)
    frames[17][100:105, 100:105, :3] = (3, 251, 249)
    write(frames, tmp_path / "a.gif")
    decoded = read(tmp_path / "a.gif")
    assert (decoded[:, :40, :40, :3] == (101, 57, 93)).all()
    assert (decoded[17, 100:105, 100:105, :3] == (3, 251, 249)).all()


def test_a_brief_shaded_thing_gets_colours_of_its_own(tmp_path):
    frames = [rainbow() for _ in range(40)]
    frames[23][:12, :12, :3] = np.stack(np.broadcast_arrays(0, *np.mgrid[230:242, 230:242]), axis=-1)
    write(frames, tmp_path / "a.gif")
    assert np.abs(read(tmp_path / "a.gif")[23, :12, :12] - frames[23][:12, :12]).max() < 12


def test_gradients_do_not_band(tmp_path):
    write([rainbow()], tmp_path / "a.gif")
    errors = (read(tmp_path / "a.gif")[0] - rainbow())[8:-8, 8:-8, :2]
    from_a_distance = errors.reshape(44, 4, 60, 4, 2).mean(axis=(1, 3))
    assert np.sqrt(np.square(from_a_distance).mean()) < 1.3  # the nearest colours alone give 3.5


def test_still_pixels_never_flicker_and_cost_nothing(tmp_path):
    frames = [rainbow() for _ in range(20)]
    for number, frame in enumerate(frames):
        frame[:16, 8 * number : 8 * number + 16, :3] = 12 * number
    write(frames, tmp_path / "a.gif")
    write(frames[:1], tmp_path / "one.gif")
    decoded = read(tmp_path / "a.gif")
    assert (decoded[:, 16:] == decoded[0, 16:]).all()
    assert (decoded[3, :, :16] == decoded[-1, :, :16]).all()
    assert (tmp_path / "a.gif").stat().st_size < 1.3 * (tmp_path / "one.gif").stat().st_size


def test_millions_of_colours_stay_close(tmp_path):
    frame = np.random.default_rng(0).integers(0, 256, (300, 400, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    write([frame], tmp_path / "a.gif")
    assert np.abs(read(tmp_path / "a.gif")[0] - frame)[..., :3].mean() < 18


@pytest.mark.parametrize("reader", [read, read_with_ffmpeg])
@pytest.mark.parametrize("background", [(0, 0, 0, 0), (20, 22, 26, 255)])
def test_what_moves_leaves_nothing_behind(tmp_path, reader, background):
    frames = np.array([*moving_square(background=background), flat(background), flat(background)])
    write(frames, tmp_path / "a.gif")
    decoded = reader(tmp_path / "a.gif")
    assert (decoded[..., 3] == frames[..., 3]).all()
    assert (decoded == frames)[frames[..., 3] > 0].all()


def test_a_wholly_transparent_clip(tmp_path):
    write([flat((0, 0, 0, 0))] * 2, tmp_path / "a.gif")
    assert not read(tmp_path / "a.gif")[..., 3].any()


def test_a_shadow_is_dithered_and_an_outline_is_cut(tmp_path):
    frame = flat((0, 0, 0, 0))
    frame[:16, :, 3] = 64
    frame[30, :, 3], frame[31:40, :, 3], frame[40, :, 3] = 100, 255, 150
    write([frame], tmp_path / "a.gif")
    shown = read(tmp_path / "a.gif")[0, ..., 3] > 0
    assert shown[:12].mean() == 0.25
    assert not shown[30].any()
    assert shown[31:41].all()


def test_sixty_frames_a_second_drop_to_fifty(tmp_path, caplog):
    write([flat((number, 0, 0)) for number in range(60)], tmp_path / "a.gif", fps=60)
    frames, delays = read_with_pillow(tmp_path / "a.gif")
    assert delays == [20] * 50
    assert frames[:, 0, 0, 0].tolist() == [round(index * 1.2) for index in range(50)]
    assert "at most 50 frames a second" in caplog.text
