import pytest

from render3d.errors import SceneError
from render3d.scene.loading import load_document


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load text or bytes as a scene file in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def load(content, *overrides, name="scene.yaml", params=()):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_document(name, overrides, params)

    return load


@pytest.fixture
def problems(load):
    """The lines of the error that loading gives."""

    def problems(*arguments, **options):
        with pytest.raises(SceneError) as raised:
            load(*arguments, **options)
        return str(raised.value).splitlines()

    return problems
