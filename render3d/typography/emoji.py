"""Emoji sequences (Unicode Technical Standard #51)."""

import re
import unicodedata

_SELECTOR = "\ufe0f"
_SKIN_TONES = "\U0001f3fb-\U0001f3ff"
_FLAG_PARTS = "\U0001f1e6-\U0001f1ff\U000e0020-\U000e007f"
# The selector, a keycap, a skin tone, a part of a flag, or a joined symbol.
_SEQUENCE = re.compile(f"[{_SELECTOR}\u20e3{_SKIN_TONES}{_FLAG_PARTS}]|\u200d[\u2190-\U0001faff]")
_TAKES_NO_SELECTOR = re.compile(f"[\u200d\u20e3{_FLAG_PARTS}]|.{_SELECTOR}?[{_SKIN_TONES}]")


def asks_for_emoji(cluster: str) -> bool:
    """Whether a grapheme cluster is a picture even if a text font has its characters."""
    return bool(_SEQUENCE.search(cluster))


def fully_qualified(emoji: str) -> tuple[str, list[int]]:
    """Emoji with selectors just where the standard has them, and the index that each character came from.

    Keyboards and databases add and drop selectors, but the bundled font joins only the standard's spelling.
    """
    text, sources = "", []
    for index, character in enumerate(emoji):
        if character != _SELECTOR:
            # The wide ones are those that are emoji by default.
            plain = unicodedata.east_asian_width(character) == "W" or _TAKES_NO_SELECTOR.match(emoji, index)
            text += character if plain else character + _SELECTOR
            sources += [index] * (1 if plain else 2)
    return (text, sources) if text else (emoji, list(range(len(emoji))))
