"""The scenes in the documentation render, and its links lead somewhere."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

import render3d

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SCENES = [
    pytest.param(text, id=f"{page.name}-{number}")
    for page in PAGES
    for number, (language, text) in enumerate(FENCED.findall(page.read_text(encoding="utf-8")))
    if language == "yaml" and re.search(r"^objects:", text, re.MULTILINE)
]
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(ROOT / "scenes" / "assets", folder / "assets")
    return folder


@pytest.mark.parametrize("text", SCENES)
def test_a_scene_renders(folder, text):
    # A reader's own model stands in as a small one.
    (folder / "model.obj").write_text(TETRAHEDRON)
    if "type: model" in text:
        text = re.sub(r"(?<=file: )[^,}\n]+", "model.obj", text)
        text = re.sub(r",? *animation: [^,}\n]+", "", text)
    (folder / "scene.yaml").write_text(text, encoding="utf-8")
    scene = render3d.load_scene(folder / "scene.yaml", size=(96, 54))
    frame = render3d.render_frame(scene, scene.frame_count // 2)
    assert (frame != frame[:, :1]).any()


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_resolve(page):
    broken = []
    for link in re.findall(r'(?:\]\(|\b(?:src|href)=")([^)"\s]+)', re.sub(r"`[^`\n]*`", "", prose(page))):
        if ":" not in link:
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(link)
    assert not broken
