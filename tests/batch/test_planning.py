import json
from pathlib import Path

import pytest

from render3d import Render3dError
from render3d.batch.planning.columns import Table
from render3d.batch.planning.jobs import Job, plan_jobs, shard_of
from render3d.batch.planning.names import fill_name
from render3d.inputs import Input
from render3d.scene.reading.tables import read_table

ROWS = [{"name": "Zoë, Jr.", "size": "1.10"}, {"name": "Bo", "size": "2"}]


def plan(*paths, table=None, template=None, formats=()):
    inputs = [Input(Path("in", path), Path(path)) for path in paths]
    return plan_jobs(inputs, Job(Path(), Path("out"), "", formats), table, template)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'name,size\n"Zoë, Jr.",1.10\nBo,2', "utf-8"),
        ("a.CSV", "name;size;;\r\nZoë, Jr.;1.10;;\r\n;;;\r\nBo;2;;\r\n\r\n", "utf-8-sig"),
        ("a.txt", "name\tsize\r\nZoë, Jr.\t1.10\r\nBo\t2\r\n", "utf-16"),
        ("a.csv", "sep=|\nname|size\nZoë, Jr.|1.10\nBo|2\n", "utf-8"),
        ("a.csv", '\r name , size\r"Zoë, Jr.", "1.10"\rBo, 2 \r', "utf-8"),
        ("a.JSON", '[{"name": "Zoë, Jr.", "size": 1.10}, {"name": "Bo", "size": "2"}]', "utf-8-sig"),
    ],
)
def test_tables_as_they_are_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_table(tmp_path / name) == ROWS


def test_json_cells_keep_their_types(tmp_path):
    (tmp_path / "a.json").write_text('[{"place": [1, 2.50], "count": 3, "size": 0.5, "shown": true}]')
    assert read_table(tmp_path / "a.json") == [{"place": [1, 2.5], "count": 3, "size": 0.5, "shown": True}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"name\nZo\xeb\n", 'a.csv:2: .*"CSV UTF-8"'),
        ("a.csv", b"name\nSmith, Jo\n", "a.csv:2: column 2 has no name"),
        ("a.csv", b"Guests,\nname,size\n", "header must name every column"),
        ("a.csv", b"name,name\na,b\n", "'name' is given 2 times"),
        ("a.csv", b'name\n"Jo\nBo\n', "check the quotes"),
        ("a.csv", b"name\n", "no rows"),
        ("a.json", b'{"name": 1}', "list of objects"),
        ("a.json", b"[{]", "a.json:1:3"),
    ],
)
def test_tables_that_cannot_be_read(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Render3dError, match=message):
        read_table(tmp_path / name)


@pytest.mark.parametrize(
    "cell", ["..", "../up", "/root", "C:\\x", "", " ", ".render3d", "a\0b", "nul", "猫" * 999]
)
def test_a_cell_is_only_ever_part_of_one_name(cell):
    folder, name = fill_name("{cell}/{cell}", {"cell": cell}).parts
    assert folder == name != "nul"
    assert not name.startswith(".")
    assert not set(name) & set("/\\:\0")
    assert len(name.encode()) <= 100


@pytest.mark.parametrize("template", ["../{a}", "/{a}", "{b}", "{a}.png", "."])
def test_bad_templates(template):
    with pytest.raises(Render3dError, match="--name"):
        fill_name(template, {"a": "x"})


def test_names(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(ROWS))
    table = Table(tmp_path / "a.json", [Path("in/a.yaml")])
    assert [job.name for job in plan("a.stl", "A.obj", "sub/a.stl")] == ["a.stl", "A.obj", "sub/a"]
    assert [job.name for job in plan("a.stl", "sub/b.v2.yaml")] == ["a", "sub/b.v2"]
    assert [job.name for job in plan("a.yaml", table=table)] == ["a-001", "a-002"]
    assert [job.name for job in plan("a.yaml", table=table, template="${size}/{name}")] == [
        "1.10/Zoë, Jr_",
        "2/Bo",
    ]


def test_names_that_are_alike_only_once_made_safe_stay_apart(tmp_path):
    def names(*cells):
        (tmp_path / "a.json").write_text(json.dumps([{"name": cell} for cell in cells]))
        table = Table(tmp_path / "a.json", [Path("in/a.yaml")])
        return [job.name for job in plan("a.yaml", table=table, template="{name}")]

    cells = ["x" * 100 + "1", "x" * 100 + "2", "a\nb", "a/b", "a_b", "y" * 101]
    found = names(*cells)
    assert len(set(found)) == 6 and found[4:] == ["a_b", "y" * 100]
    assert names(*cells[::-1]) == found[::-1]
    with pytest.raises(Render3dError, match="would both write"):
        names("a/b", "a/b")


@pytest.mark.parametrize("paths", [("a.stl", "A.stl"), ("a.yaml", "a/0001.stl")])
def test_clashes(paths):
    with pytest.raises(Render3dError, match="would both write"):
        plan(*paths, formats=("png", "frames"))


def test_shards_cover_the_work_once_in_any_order():
    jobs = plan(*(f"{number}.stl" for number in range(10)))
    shards = [shard_of(jobs, index, 3) for index in (1, 2, 3)]
    assert [[job.name for job in shard] for shard in shards] == [list("0369"), list("147"), list("258")]
    assert shard_of(jobs[::-1], 2, 3) == shards[1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "a\n" + "1\n" * 100_001),
        ("a.json", "[" + "{}," * 100_000 + "{}]"),
        ("a.json", "[" + "{}," * 1_000_001 + "never read"),
    ],
    ids=["csv", "json", "json, before its end"],
)
def test_too_many_rows(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(Render3dError, match="limit of 100,000 rows"):
        read_table(tmp_path / name)
