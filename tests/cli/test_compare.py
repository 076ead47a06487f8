import json

import pytest
from PIL import Image

from render3d.cli.main import main


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = Image.new("RGB", (10, 10), "grey")
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        image.save(f"{folder}/x.png")
        image.putpixel((3, 4), (131, 128, 128))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("a/x.png a/x.png", 0),
        ("a/x.png b/x.png", 1),
        ("a b --tolerance 2", 1),
        ("a b --tolerance 3", 0),
        ("a b --max-pixels 1", 0),
        ("a b --perceptual 0.1", 0),
        ("a b --ignore 0,0,1,1 --ignore 3,4,1,1", 0),
        ("a b --ignore 3,4", 2),
        ("a b --perceptual 2", 2),
        ("a b --diff diff.jpg", 2),
        ("a b/x.png", 2),
        ("a/x.png b/y.png", 2),
    ],
)
def test_exit_status(arguments, status):
    assert main(["compare", *arguments.split()]) == status


def test_text_names_each_differing_file(capsys):
    main(["compare", "a", "b"])
    assert capsys.readouterr().out.splitlines()[0] == (
        "x.png: 1 of 100 pixels differs (1%); largest difference 3 of 255; PSNR 63.4 dB; box 3,4,1,1"
    )


def test_json_is_one_object_and_the_diff_is_written(capsys):
    main(["compare", "a/x.png", "b/x.png", "--json", "--diff", "out/diff.png"])
    result = json.loads(capsys.readouterr().out)
    assert (result["match"], result["differing_pixels"], result["bounding_box"]) == (False, 1, [3, 4, 1, 1])
    assert Image.open("out/diff.png").size == (10, 10)
    main(["compare", "a", "a", "--json"])
    assert json.loads(capsys.readouterr().out)["psnr"] is None
