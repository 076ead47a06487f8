"""Which spellings of a file's name count as the same. A batch asks without importing any reader."""

import unicodedata


def folded_name(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
