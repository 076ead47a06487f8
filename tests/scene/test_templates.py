import pytest

from render3d.errors import SceneError
from render3d.scene.loading import load_document
from render3d.scene.templates import NumberFormat


def said(text, value, **keys):
    objects = [{"type": "text", "text": text, "value": value, **keys}]
    (node,) = load_document({"params": {"name": "Bo {} ${x} {:d}"}, "objects": objects}).root.objects
    number = None if value is None else NumberFormat.parse(node.text.field, node.decimals).show(value)
    return node.text.showing(number)


@pytest.mark.parametrize(
    ("text", "value", "shown"),
    [
        ("{:,.1f}", 1234567.89, "1,234,567.9"),
        ("{:,}", 1234567.89, "1,234,568"),
        ("{:,d}", 999.5, "1,000"),
        ("{:03d}", 7.2, "007"),
        ("{:+.2f}", 0.125, "+0.13"),
        ("{:.0%}", 0.125, "13%"),
        ("{:.1f}", -0.04, "0.0"),
        ("{}", -2.5, "-3"),
        ("{:.2e}", 12345, "1.23e+04"),
        ("{:.3}", 3.14159, "3.14"),
        ("{:*>6_.0f}", 1000, "*1_000"),
        ("{:#x}", 255, "0xff"),
        ("${:,.2f}", 1999.5, "$1,999.50"),
        ("$${} and {}", 5, "$5 and {}"),
        ("{0.real} {}", 5, "{0.real} 5"),
        ("a {:nonsense} b", None, "a {:nonsense} b"),
        ("${name}: {} commits", 24518, "Bo {} ${x} {:d}: 24518 commits"),
    ],
)
def test_what_a_text_says(text, value, shown):
    assert said(text, value) == shown


def test_decimals_hold_where_the_format_is_silent():
    assert said("{:,}", 1234.5, decimals=2) == "1,234.50"
    assert said("{:.1f}", 1234.5, decimals=2) == "1234.5"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{:999999999999f}", "limit of 100 digits"),
        ("{:.101f}", "limit of 100 digits"),
        ("{:.2d}", "not a number format"),
        ("{:c}", "not a number format"),
        ("{:s}", "not a number format"),
        ("{0.__class__}", "has no place in the text"),
        ("${name}", "has no place in the text"),
    ],
)
def test_a_bad_format_is_refused(text, message):
    with pytest.raises(SceneError, match=message):
        said(text, 1)
