"""Spares numba the third of its work that translating a kernel does not need. For the compiler's process."""

import functools
from typing import Any

from numba.core import codegen, event, types


def _nothing(*_arguments: Any, **_keywords: Any) -> None:
    pass


def _mark_finished(library: Any) -> None:
    library._finalized = True


def _remembered(get_call_type: Any) -> Any:
    """numba tries every overload of an operator in turn, at each of its uses."""
    known: dict[Any, Any] = {}

    @functools.wraps(get_call_type)
    def resolve(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return get_call_type(function, context, arguments, keywords)
        if (key := (function, tuple(arguments))) not in known:
            known[key] = get_call_type(function, context, arguments, keywords)
        return known[key]

    return resolve


def take_shortcuts() -> None:
    # numba would optimise each small function inside every caller, and make machine code that is never run.
    library = codegen.JITCodeLibrary
    library._optimize_functions = library._optimize_final_module = _nothing
    library._finalize_final_module = _mark_finished
    codegen.JITCPUCodegen.set_env = _nothing
    event.start_event = event.end_event = _nothing  # timers around each call of LLVM
    function: Any = types.Function
    function.get_call_type = _remembered(function.get_call_type)
