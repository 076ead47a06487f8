import pytest

from tests.browser import chromium, open_page  # noqa: F401 (fixtures)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder. Returns its status, standard output and standard error."""
    from render3d.cli.main import main
    from render3d.errors import log

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(log, "handlers", list(log.handlers))
    level = log.level
    yield run
    log.setLevel(level)
