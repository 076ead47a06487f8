"""The pickles that pass between this machine and a cluster's workers, which may run another system.

Unlike Dask's own, they hold no bytecode, and a path in them becomes one of the receiver's kind.
"""

import io
import pickle
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from isal import isal_zlib

from render3d.errors import Render3dError
from render3d.version import __version__


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        return (Path, (value.as_posix(),)) if isinstance(value, PurePath) else NotImplemented


def dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=5).dump(value)
    return buffer.getvalue()


def respond(version: str, function: bytes, contents: Sequence[bytes]) -> bytes:
    """On a worker: call the pickled function with the files' contents, and pack what comes of it."""
    try:
        if version != __version__:  # a worker that missed the client's check
            raise Render3dError(f"a worker has render3d {__version__}, not {version}")
        outcome = pickle.loads(function)(contents)
    except Render3dError as error:
        outcome = error
    return isal_zlib.compress(dumps(outcome), 1)


def unpack(response: bytes) -> Any:
    """Return what the function returned on the worker, or raise what it raised."""
    outcome = pickle.loads(isal_zlib.decompress(response))
    if isinstance(outcome, Render3dError):
        raise outcome
    return outcome
