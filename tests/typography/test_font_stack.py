import pytest

from render3d.errors import AssetError
from render3d.typography.font_files import default_font, emoji_font, read_font
from render3d.typography.font_stack import FontStack, default_stack
from tests.typography.fonts import SQUARE, builder, saved

SEQUENCES = ["🚀", "👋🏽", "👩🏾‍💻", "👨‍👩‍👧‍👦", "🧑🏻‍🤝‍🧑🏾", "🇧🇷", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "🏳️‍🌈", "❤️", "1️⃣", "☝🏿"]


def fonts_of(stack, line):
    return [stack.source(each.glyph)[0] for each in stack.shape(line) if stack.box(each.glyph)]


@pytest.fixture
def files(tmp_path):
    for name, characters in {"one": "abא", "two": "ab漢\u0332ב"}.items():
        saved(builder(dict.fromkeys(characters, (SQUARE,))), tmp_path / name)
    return read_font(tmp_path / "one"), read_font(tmp_path / "two")


def test_each_cluster_takes_the_first_font_that_has_all_of_it(files):
    one, two = (file.at(None) for file in files)
    expected = [one, two, two, two, default_font(400), emoji_font()]
    assert fonts_of(FontStack(files), "a漢b\u0332z🚀") == expected


def test_fonts_follow_one_another_leftwards_in_a_right_to_left_run(files):
    one, two = (file.at(None) for file in files)
    assert fonts_of(FontStack(files), "אאב") == [two, one, one]


@pytest.mark.parametrize("sequence", SEQUENCES)
@pytest.mark.parametrize("before", ["", "\u200f"])
def test_an_emoji_sequence_is_one_picture(sequence, before):
    default_stack().check(sequence)
    assert fonts_of(default_stack(), before + sequence * 2) == [emoji_font()] * 2


@pytest.mark.parametrize(
    ("typed", "standard"),
    [("🏳\u200d🌈", "🏳️‍🌈"), ("🏄🏽\u200d♀", "🏄🏽‍♀️"), ("1\u20e3", "1️⃣"), ("☝\ufe0f🏿", "☝🏿")],
)
def test_missing_and_needless_selectors_make_no_difference(typed, standard):
    assert default_stack().shape(typed)[0] == default_stack().shape(standard)[0]
    assert len(fonts_of(default_stack(), typed)) == 1


def test_an_empty_glyph_does_not_count_as_having_a_character():
    assert fonts_of(default_stack(), "1\ufe0f#\ufe0f") == [default_font()] * 2


def test_a_symbol_is_a_letter_unless_it_asks_to_be_an_emoji():
    assert fonts_of(default_stack(), "©❤1#") == [default_font()] * 4


@pytest.mark.parametrize(
    ("text", "code"), [("aあ", "3042"), ("a\u0e31", "0E31"), ("\ud800", "D800"), ("\0", "0000")]
)
def test_what_no_font_has_is_named(files, text, code):
    with pytest.raises(AssetError, match=rf"one, two have no '.*' \(U\+{code} "):
        FontStack(files).check(text)
