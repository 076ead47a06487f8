"""The `golden` fixture. pytest loads this module in every run, so it imports the library only on use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from render3d.golden.fixture import Golden

_OWNERS = pytest.StashKey[dict[str, str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("render3d", "golden images")
    group.addoption(
        "--golden-update", action="store_true", help="Record baselines that differ or are missing."
    )
    group.addoption(
        "--golden-force",
        action="store_true",
        help="Replace baselines and reports that render3d did not write, or that have changed since.",
    )
    group.addoption(
        "--golden-report",
        metavar="DIR",
        help="Where each failure's HTML page goes (default: a temporary folder).",
    )
    parser.addini("golden_dir", "The folder of baselines (default: golden/ beside each test file).")


@pytest.fixture
def golden(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Golden:
    """Check a scene, a model, an array or a Pillow image against its baseline: `golden("scene.yaml")`."""
    from render3d.golden.fixture import Golden

    config = request.config
    folder = request.path.parent / "golden" / request.path.stem
    if chosen := config.getini("golden_dir"):
        inside = request.path.is_relative_to(config.rootpath)
        module = request.path.relative_to(config.rootpath if inside else request.path.parent)
        folder = config.rootpath / chosen / module.with_suffix("")
    reports = config.getoption("--golden-report")
    return Golden(
        test=request.node.nodeid,
        folder=folder,
        reports=config.invocation_params.dir / reports if reports else tmp_path_factory.getbasetemp(),
        update=config.getoption("--golden-update"),
        force=config.getoption("--golden-force"),
        owners=config.stash.setdefault(_OWNERS, {}),
    )
