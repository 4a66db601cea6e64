"""Find the issues that a pull request says it fixes."""

import re

from bot.reading.markdown import prose

_CLOSING = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?: for)?(?: issue)?:?\s{0,5}"
    r"(?:(?:https?://[^\s/]{1,100}/)?(?P<repository>[\w.-]{1,100}/[\w.-]{1,100})(?:#|/issues/)|#|GH-)"
    r"(?P<number>\d{1,9})\b",
    re.IGNORECASE,
)


def fixed_issues(text: str, repository: str) -> set[int]:
    """The numbers of `repository`'s issues (owner/name) that follow a closing keyword."""
    return {
        int(found["number"])
        for found in _CLOSING.finditer(prose(text))
        if (found["repository"] or repository).lower() == repository.lower()
    }
