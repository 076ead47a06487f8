import json

import numpy as np
import pytest
from PIL import Image

from render3d import Renderer, load_scene
from render3d.errors import SceneError
from render3d.scene.validation import rows as rows_module

SALES = "region,total,tint\nNorth,3,red\nSouth,1.50,lime\nEast,2,red\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales.csv").write_text(SALES)
    return tmp_path


def group(*children, rows="sales.csv", **keys):
    return {"type": "group", "rows": rows, "children": list(children), **keys}


def box(*position, **keys):
    return {"type": "box", "position": [{"expr": each} for each in (*position, "0", "0", "0")[:3]], **keys}


def placed(*objects, time=0, **keys):
    """The position and colour of each box, in the order of drawing."""
    (batch,) = load_scene({"objects": list(objects), **keys}).snapshot(time).primitives
    assert len(set(batch.order)) == len(batch.order)
    order = np.argsort(batch.order)
    return batch.matrix[order, :, 3].tolist(), batch.color[order, :3].round(3).tolist()


def picture(*objects):
    camera = {"position": [1, 0, 9], "direction": [0, 0, -1], "ortho": 2}
    return Renderer({"size": [96, 48], "camera": camera, "objects": list(objects)}).render().color


RED, LIME = [1, 0, 0], [0, 1, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", SALES),
        (
            "a.csv",
            "\ufeffYear 2024\r\n\r\nREGION;Total;Tint\r\nNorth;3;red\r\nSouth;1,50;Lime\r\nEast;2;#f00\r\n",
        ),
        ("a.json", json.dumps([{"total": n, "tint": c} for n, c in ((3, "red"), (1.5, "lime"), (2, "red"))])),
    ],
)
@pytest.mark.parametrize("color", ["${tint}", {"expr": "tint"}])
def test_columns_are_names(folder, name, content, color):
    (folder / name).write_bytes(content.encode())
    found = placed(group(box("i", "total", "count", material={"color": color}), rows=name))
    assert found == ([[0, 3, 3], [1, 1.5, 3], [2, 2, 3]], [RED, LIME, RED])


def test_a_table_is_an_input_of_the_scene():
    assert [path.name for path in load_scene({"objects": [group(box())]}).files] == ["sales.csv"]


def test_inner_groups_see_outer_columns_and_inherit_their_materials():
    inner = group(box("total", "lift", "i"), rows=[{"lift": 10}, {"lift": 20}])
    counted = {"type": "group", "count": 2, "children": [inner], "position": [0, {"expr": "100 * i"}, 0]}
    positions, colors = placed(group(counted, material={"color": "${tint}"}))
    assert positions == [[x, y + 10 + 10 * z, z] for x in (3, 1.5, 2) for y in (0, 100) for z in (0, 1)]
    assert colors == [RED] * 4 + [LIME] * 4 + [RED] * 4


def test_one_key_is_filled_from_two_tables():
    inner = group(box(material={"color": "rgb(${r}, ${g}, 0)"}), rows=[{"g": 0}, {"g": 255}])
    assert placed(group(inner, rows=[{"r": 255}, {"r": 0}]))[1] == [RED, [1, 1, 0], [0, 0, 0], LIME]


def test_a_row_names_a_table_of_its_own(folder):
    for name, heights in {"North": "1\n2", "South": "3", "East": "4\n5\n6"}.items():
        (folder / f"{name}.csv").write_text(f"height\n{heights}\n")
    positions, _ = placed(group(group(box("total", "height"), rows="${region}.csv"), box("total", "9")))
    assert [y for _, y, _ in positions] == [1, 2, 9, 3, 9, 4, 5, 6, 9]
    assert [x for x, _, _ in positions] == [3] * 3 + [1.5] * 2 + [2] * 4


def test_rows_give_keys_and_delays():
    rise = {"from": 0, "to": {"expr": "total"}, "delay": {"expr": "i"}, "over": 2}
    bar = {"type": "box", "position": [0, rise, 0], "material": {"color": "${tint}"}}
    assert placed(group(bar), time=2, duration=4)[0] == [[0, 3, 0], [0, 0.75, 0], [0, 0, 0]]


def test_text_and_files_are_filled_in_and_a_cell_stays_text(folder):
    cells = [("${x} {}", "red"), ("1.10", "blue")]
    (folder / "t.csv").write_text("Say it,file\n" + "".join(f"{say},{file}\n" for say, file in cells))
    for _, color in cells:
        Image.new("RGB", (2, 2), color).save(folder / f"{color}.png")

    def pair(say, file):
        return [
            {"type": "text", "text": say, "size": 0.3},
            {"type": "sprite", "image": f"{file}.png", "size": 0.4, "position": [0, 0.6, 0]},
        ]

    written = [
        {"type": "group", "position": [2 * n, 0, 0], "children": pair(say.replace("$", "$$"), file)}
        for n, (say, file) in enumerate(cells)
    ]
    filled = group(*pair("${Say it}", "${file}"), rows="t.csv", position=[{"expr": "2 * i"}, 0, 0])
    assert np.array_equal(picture(filled), picture(*written))


@pytest.mark.parametrize(
    ("table", "child", "message"),
    [
        ("a\n1\n\nn/a\n", box("a"), r'expr: row 2 of t.csv \(line 4\), column "a": expected a number.*"n/a"'),
        ("a,b\n1,1\n,1\n", box("a"), r'row 2 of t.csv \(line 3\), column "a": .* not an empty cell'),
        ('a\n1\n"1,234"\n', box("a"), r'row 2 .* column "a": 1,234 may be thousands or a decimal'),
        ("a\n1\n0\n", box("1 / a"), r'no finite number .* row 2 of t.csv \(line 3\), column "a"'),
        (
            "c\nred\nrde\n",
            box(material={"color": "${c}"}),
            r'color: row 2 .* column "c": "rde" is not a colour',
        ),
        ("f\nx.png\n", {"type": "sprite", "image": "${f}"}, r'image: row 1 .* column "f": there is no file'),
        (
            "f\nt.csv\n",
            box(material={"texture": "${f}"}),
            r'children\[0\].material.texture: row 1 .* column "f"',
        ),
        ("total\n1\n", box("totl"), r'did you mean "total"'),
        ("total\n1\n", {"type": "text", "text": "${x}"}, r'no param or column "x"; the columns are total'),
        ("count\n1\n", box("count"), r"both built in and a column"),
        ("a,a\n1,2\n", box(), r"rows: t.csv:1: 'a' is given 2 times"),
        ("a\n", box(), r"rows: t.csv: the table has no rows"),
    ],
)
def test_an_error_names_the_row_and_column(folder, table, child, message):
    (folder / "t.csv").write_text(table)
    with pytest.raises(SceneError, match=message) as raised:
        placed(group(child, rows="t.csv"))
    assert "t.csv" in [path.name for path in raised.value.files]


def test_other_mistakes(monkeypatch):
    with pytest.raises(SceneError, match='count: cannot go with "rows"'):
        placed(group(box(), count=2))
    with pytest.raises(SceneError, match='row 2, column "a": has no value'):
        placed(group(box("a"), rows=[{"a": 1}, {"b": 1}]))
    with pytest.raises(SceneError, match='unknown name "total"'):
        placed(group(box("total")), box("total"))
    with pytest.raises(SceneError, match="makes 2,250,000 copies with the tables around it"):
        placed(group(group(box(), rows=[{}] * 1500), rows=[{}] * 1500))
    monkeypatch.setattr(rows_module, "MAX_VARIANTS", 2)
    with pytest.raises(SceneError, match="more ways than the limit of 2"):
        placed(group({"type": "text", "text": "${region}"}))


def test_lists_of_any_length_are_read_by_index():
    params = {"v": [5, 6, 7, 8, 9, 10], "short": [1, 2], "tints": ["red", "lime"], "spots": [[1, 2], [3, 4]]}
    bar = box(
        "v[i + 4] + short[i]", "v[-1] + len(v) + v[floor(t)]", "spots[i].y + [0, 0, 0, 0, 10, 20][i + 4]"
    )
    bar["material"] = {"color": {"expr": "tints[i]"}}
    found = placed({"type": "group", "count": 2, "children": [bar]}, params=params, duration=3, time=2)
    assert found == ([[10, 23, 12], [12, 23, 24]], [RED, LIME])


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("v[i + 5]", "an index past the end of a list"),
        ("v[5]", '"v" has 5 items'),
        ("v", r"as in v\[i\]"),
        ("mixed[i]", r'mixed\[1\]: expected a number, like those before it, not "red"'),
    ],
)
def test_mistakes_with_lists(expression, message):
    with pytest.raises(SceneError, match=message):
        placed(box(expression), params={"v": [1, 2, 3, 4, 5], "mixed": [1, "red"]})


def test_a_row_gives_an_include_its_params(folder):
    (folder / "bar.json").write_text(json.dumps({"objects": [box("x", material={"color": "${c}"})]}))
    include = {"type": "include", "file": "bar.json", "params": {"x": "${total}", "c": "${tint}"}}
    assert placed(group(include)) == ([[3, 0, 0], [1.5, 0, 0], [2, 0, 0]], [RED, LIME, RED])


def test_a_curve_reads_lists_and_columns():
    curve = {"type": "lines", "samples": 3, "points": {"expr": "[u, heights[2 * u] * total, 0]"}}
    scene = load_scene({"params": {"heights": [1, 5, 2, 0, 0]}, "objects": [group(curve)]})
    (lines,) = scene.snapshot().primitives
    assert lines.end[:, 1].tolist() == [15, 6, 7.5, 3, 10, 4]
