"""A memo caches a function that is called once for each word or link."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")
_MAX_ENTRIES, _LONGEST_KEY = 1 << 20, 256


class Memo(dict[str, Value]):
    """A hit is one look-up. `lru_cache` also reorders a list, which at this size misses the CPU's cache thrice."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, key: str) -> Value:
        if len(key) > _LONGEST_KEY:
            return self._function(key)
        if len(self) >= _MAX_ENTRIES:
            self.clear()
        value = self[key] = self._function(key)
        return value
