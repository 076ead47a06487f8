"""Commands that a user pastes into a shell."""

import os
import re
import shlex
import sys
from collections.abc import Iterable


def shell_command(words: Iterable[str], platform: str = sys.platform) -> str:
    """One line, quoted for cmd.exe on Windows and for a POSIX shell elsewhere."""
    return " ".join(map(_cmd_quote if platform == "win32" else _posix_quote, words))


def _posix_quote(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    plain = set(range(32, 127)) - set(b"'\\")
    return "$'" + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(word)) + "'"


def _cmd_quote(word: str) -> str:
    """`subprocess.list2cmdline` leaves cmd.exe's own operators bare, and `%` expands even within quotes."""
    if re.fullmatch(r"[\w./\\:+=-]+", word):
        return word
    # The program's parser halves the backslashes before a quote, and reads "" within quotes as one.
    parts = (re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", part) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)
