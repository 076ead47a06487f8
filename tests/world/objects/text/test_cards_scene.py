"""The gallery's personalised cards: every row, measured by its ink."""

import csv
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from render3d.geometry.transforms import to_local, transform_points
from render3d.world.loading import load_scene
from render3d.world.options import Options
from tests.world.helpers import on_screen

SCENES = Path(__file__).parents[4] / "scenes"
ROWS = list(csv.DictReader((SCENES / "cards.csv").read_text(encoding="utf-8").splitlines()))
