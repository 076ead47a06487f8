"""Calls to native libraries in a child process, where a crash, a hang or a huge allocation harms nothing.

Run as a module, this is the child: it reads a pickled call and writes the pickled outcome.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, TypeVar

from render3d.limits import (
    MAX_LIBRARY_BYTES,
    MAX_LIBRARY_BYTES_A_BYTE,
    MAX_LIBRARY_SECONDS,
    MAX_LIBRARY_SECONDS_A_MEGABYTE,
)
from render3d.models.checks import ModelError

T = TypeVar("T")

_SCRATCH_VARIABLES = ("TMPDIR", "TEMP", "TMP")


def require_extra(module: str, extra: str, what: str) -> None:
    if find_spec(module) is None:
        raise ModelError(f'{what} needs an extra library; install it with: pip install "render3d[{extra}]"')


def isolated(what: str, size: int, function: Callable[..., T], *arguments: object) -> T:
    """`function(*arguments)`, which reads `size` bytes of `what`. Any failure is a ModelError.

    It runs in an empty working folder that is then removed, and all that it prints is dropped.
    """
    seconds = MAX_LIBRARY_SECONDS + MAX_LIBRARY_SECONDS_A_MEGABYTE * size // 10**6
    memory = MAX_LIBRARY_BYTES + MAX_LIBRARY_BYTES_A_BYTE * size
    try:
        with tempfile.TemporaryDirectory(prefix="render3d-", ignore_cleanup_errors=True) as scratch:
            child = subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=pickle.dumps((seconds, memory)) + pickle.dumps((function, arguments)),
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=scratch,
                env=os.environ | _settings(scratch),
                timeout=seconds,
            )
    except subprocess.TimeoutExpired:
        raise ModelError(f"reading it as {what} took more than the limit of {seconds:,} seconds") from None
    except OSError as error:
        raise ModelError(f"cannot start the reader of {what}: {error.strerror}") from None
    if child.returncode or not child.stdout:
        raise ModelError(f"the reader of {what} crashed on it (status {child.returncode}); it may be damaged")
    result: T
    result, fault = pickle.loads(child.stdout)
    if fault:
        raise ModelError(f"cannot read it as {what}: {fault}") if isinstance(fault, str) else fault
    return result


def _settings(scratch: str) -> dict[str, str]:
    return dict.fromkeys(_SCRATCH_VARIABLES, scratch) | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONHASHSEED": "0",
        "OPENBLAS_NUM_THREADS": "1",
    }


def _limit_resources(seconds: float, memory: int) -> None:
    """The limit on CPU time ends a child whose parent was killed."""
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: int(seconds) + 1,
            resource.RLIMIT_DATA: memory,
        }
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # a lower limit holds already
                if not 0 <= resource.getrlimit(kind)[0] < most:
                    resource.setrlimit(kind, (most, most))


def _serve() -> None:
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    seconds, memory = pickle.load(sys.stdin.buffer)
    _limit_resources(seconds, memory)
    outcome: tuple[Any, ModelError | str | None]
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        outcome = function(*arguments), None
    except ModelError as error:
        outcome = None, error
    except MemoryError:
        outcome = None, f"it needs more memory than there is, or than the limit of {memory:,} bytes"
    except Exception as error:  # each library has its own types
        words = " ".join(str(error).split())[:300]
        outcome = None, "".join(filter(str.isprintable, words)) or type(error).__name__
    with answer:
        pickle.dump(outcome, answer, pickle.HIGHEST_PROTOCOL)
    os._exit(0)  # a library's destructors may crash too


if __name__ == "__main__":
    _serve()
