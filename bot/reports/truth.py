"""True, false or unknown."""

from collections.abc import Iterable

Truth = bool | None


def every(parts: Iterable[Truth]) -> Truth:
    return opposite(some(map(opposite, parts)))


def some(parts: Iterable[Truth]) -> Truth:
    found: Truth = False
    for part in parts:
        if part:
            return True
        if part is None:
            found = None
    return found


def opposite(truth: Truth) -> Truth:
    return None if truth is None else not truth
