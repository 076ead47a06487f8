import pytest

from render3d.models.reading import read_model


@pytest.fixture
def load(tmp_path):
    """Write a model and the files beside it, and read it."""

    def write_and_read(name, content, others=None, strict=False):
        for file, data in {name: content, **(others or {})}.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_model(tmp_path / name, strict)

    return write_and_read
