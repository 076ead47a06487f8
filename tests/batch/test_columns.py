from pathlib import Path

import pytest

from render3d import Render3dError
from render3d.batch.planning.columns import Table
from tests.running import color_of, save, wall

CARD = """params: {name: Guest, price: 1.5}
objects:
  - {type: text, text: "${name} ${price}", size: {expr: "2 * zoom"}}
"""


@pytest.fixture
def rows(tmp_path, caplog):
    caplog.set_level("INFO", "render3d")

    def rows(text, template=None):
        save(tmp_path / "card.yaml", CARD)
        (tmp_path / "t.csv").write_bytes(text.encode())
        table = Table(tmp_path / "t.csv", [tmp_path / "card.yaml"], template=template)
        return [problems or row for row, problems in table.rows_for(tmp_path / "card.yaml")]

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "Guest list\nname,price\nAda,1.5\n",
        'Guests, by "name"\r\n;\r\n"name";"price"\r\nAda;1.5\r\n',
        "sep=|\nGuests|\nname|price\nAda|1.5\n",
        "Name,PRICE\nAda,1.5\n",
        "name;price\nAda;1,5\n",
        'name,price\nAda,"1,5"\n',
    ],
)
def test_as_the_clean_table(rows, text):
    assert rows(text) == [{"name": "Ada", "price": "1.5"}]


def test_a_title_gets_a_notice_and_lines_keep_their_numbers(rows, caplog):
    with pytest.raises(Render3dError, match=r"t\.csv:4: column 2"):
        rows("Guest list\n\nname\nSmith, Jo\n")
    assert "the header is on line 3" in caplog.text


def test_only_numbers_have_decimal_commas_and_an_ambiguous_one_fails_its_row(rows):
    first, second, third, fourth = rows("name;price\n1,5;-0,250\nA;1,500\nB;1.234\nC;1234,567\n")
    assert (first, fourth["price"]) == ({"name": "1,5", "price": "-0.250"}, "1234.567")
    assert second[0].endswith("price: 1,500 may be thousands or a decimal; write 1500 or 1.5")
    assert third[0].endswith("write 1234 or 1.2340")
    assert rows("name;price\nB;1.234\n") == [{"name": "B", "price": "1.234"}]


def test_two_spellings_of_one_param(rows):
    assert rows("name,Name\nA,B\n") == [{"name": "A", "Name": "B"}]
    with pytest.raises(Render3dError, match="'Name' and 'NAME' both set"):
        rows("Name,NAME\nA,B\n")


def test_an_unused_column_is_named_with_the_params_left_unset(rows, caplog):
    rows("id,zoom,price\n7,1,2\n", template="{ID}")
    assert not caplog.text
    rows("Guest name,price\nAda,2\n")
    assert "the column 'Guest name', and no column sets 'name'" in caplog.text


def test_from_the_command_line(run):
    save("card.json", wall({"color": "${tint}"}, params={"tint": "black", "zoom": 1}))
    save("rows.csv", "Colours\nTint;Zoom\nred;1,5\nblue;1,500\n")
    status, _, error = run(
        "batch", "card.json", "--params", "rows.csv", "--name", "{tint}", "--out-dir", "out"
    )
    assert status == 1
    assert "failed: card.json, row 2\n  rows.csv: zoom: 1,500" in error
    assert {path.name: color_of(path) for path in Path("out").glob("*.png")} == {"red.png": (255, 0, 0)}
