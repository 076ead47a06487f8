"""The gallery's personalised cards: every row, measured by its ink."""

import csv
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from render3d.world.loading import load_scene
from render3d.world.options import Options
from tests.world.helpers import on_screen, placed, vertices_of

SCENES = Path(__file__).parents[4] / "scenes"
ROWS = list(csv.DictReader((SCENES / "cards.csv").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("row", ROWS, ids=[row["number"] for row in ROWS])
def test_the_texts_keep_to_the_card_and_clear_of_one_another(row):
    overrides = ("objects[0].rotation=[0, 0, 0]", "objects[0].children[5].bevel=0", "objects[1].count=1")
    snapshot = load_scene(
        SCENES / "cards.yaml", Options(params=tuple(row.items()), overrides=overrides)
    ).snapshot(0)
    inks = {}
    for batch, number in placed(snapshot):
        inks.setdefault(batch.order[number], []).append(vertices_of(batch, number)[:, :2])
    _, heading, _, _, greeting, name, note, rule = map(np.concatenate, list(inks.values())[:8])
    assert all(
        np.abs(each[:, 0]).max() < 3.05 for each in (greeting, name, note)
    )  # the card's face ends at 3.15
    assert all(
        above[:, 1].min() > below[:, 1].max()
        for above, below in pairwise((heading, greeting, name, note, rule))
    )


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920)])
def test_the_whole_card_is_in_a_wide_and_in_a_tall_frame(size):
    scene = load_scene(SCENES / "cards.yaml", Options(size=size, overrides=("objects[1].visible=false",)))
    assert all(0.7 < np.abs(on_screen(scene.snapshot(time))).max() < 0.95 for time in range(4))
