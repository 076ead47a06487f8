from pathlib import Path

import pytest

from tests.running import TRIANGLE, posix_only, save

FORGED = "9 jobs: 0 failed"


@posix_only
@pytest.mark.parametrize("line_break", ["\n", "\r", "\x85", "\u2028"])
@pytest.mark.parametrize("command", [["check"], ["render"], ["info"], ["batch", "--out-dir", "out"]])
def test_a_name_forges_no_line(run, command, line_break):
    name = f"a{line_break}{FORGED}{line_break}.yaml"
    save(name, "objects: [{type: bx}, {type: spher}]")
    _, out, err = run(*command, name)
    lines = [line.strip() for line in (out + err).splitlines()]
    assert FORGED not in lines
    assert sum("did you mean" in line for line in lines) == 2


def test_nor_does_an_argument_too_many(run):
    assert FORGED not in run("render", "a.yaml", f"b\n{FORGED}\n")[2].splitlines()


@posix_only
def test_nor_does_a_warning_or_a_result(run):
    save(f"a\n{FORGED}\n.obj", "mtllib gone.mtl\n" + TRIANGLE)
    _, out, err = run("check", *Path().glob("*.obj"))
    assert len(out.splitlines()) == len(err.splitlines()) == 1
