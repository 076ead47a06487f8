"""The cache for functions whose arguments an animation can change in every frame."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from cachetools import LRUCache

Function = TypeVar("Function", bound=Callable[..., Any])

MEGABYTE = 1 << 20


def bounded_cache(
    entries: int,
    budget: int | Callable[[Any], int] = MEGABYTE,
    size_of: Callable[[Any], int] = lambda result: 0,
) -> Callable[[Function], Function]:
    """An LRU cache limited in bytes as well as in entries, which dies with the function's first argument.

    Each first argument, the owner, has its own `entries` and its own `budget` of bytes, which may be a
    function of it. The newest result is kept whatever its size. A result must not refer to its owner.
    """

    def new_cache(owner: object) -> LRUCache[Any, Any]:
        total = budget if isinstance(budget, int) else budget(owner)
        return LRUCache(total, lambda result: min(max(size_of(result), total // entries), total))

    def decorate(function: Function) -> Function:
        caches: WeakKeyDictionary[Any, LRUCache[Any, Any]] = WeakKeyDictionary()
        lock = threading.Lock()

        @functools.wraps(function)
        def cached(owner: object, *arguments: object) -> Any:
            with lock:
                if (cache := caches.get(owner)) is None:
                    cache = caches[owner] = new_cache(owner)
                if arguments in cache:
                    return cache[arguments]
            result = function(owner, *arguments)
            with lock:
                return cache.setdefault(arguments, result)

        return cast(Function, cached)

    return decorate
