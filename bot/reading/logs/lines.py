"""A line that a rule asked for, with a bounded view of its neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bot.reading.logs.limits import (
    BYTES_PER_FURTHER_LINE,
    ID_LENGTH,
    LINES_EXAMINED,
    NEARBY_BYTES,
    OverLimitError,
)

ANNOTATION = "##[error]"
"""GitHub Actions puts this before any line that a problem matcher recognises."""
_LONGEST_LINE = 4000


class Effort:
    """Counts the lines handled in Python, as a crafted log can make every line look important."""

    def __init__(self) -> None:
        self._left = LINES_EXAMINED

    def allow_for(self, size: int) -> None:
        self._left += size // BYTES_PER_FURTHER_LINE

    def spend(self, lines: int = 1) -> None:
        self._left -= lines
        if self._left < 0:
            raise OverLimitError("The log holds too many error lines to read.")


@dataclass(frozen=True, slots=True)
class Line:
    _buffer: bytes
    _start: int
    _end: int
    _effort: Effort
    _groups: tuple[bytes | None, ...] = ()

    @property
    def text(self) -> str:
        return self._decode(self._start, self._end)

    @property
    def is_annotation(self) -> bool:
        return self._buffer.startswith(ANNOTATION.encode(), self._start)

    def __getitem__(self, group: int) -> str:
        """What the rule's pattern captured; empty if the group took no part."""
        return (self._groups[group - 1] or b"")[:ID_LENGTH].decode(errors="replace").strip()

    def charge(self, items: int) -> None:
        """Account for going through this many earlier failures."""
        self._effort.spend(items)

    def below(self, limit: int, until: str | tuple[str, ...] = ()) -> Iterator[str]:
        """The next lines, ending before one that starts with `until`."""
        return _before(islice(self._downwards(), limit), until)

    def above(self, limit: int, until: str | tuple[str, ...] = ()) -> Iterator[str]:
        """The previous lines, nearest first."""
        return _before(islice(self._upwards(), limit), until)

    def _downwards(self) -> Iterator[str]:
        start = self._end + 1
        while (end := self._buffer.find(b"\n", start, self._end + NEARBY_BYTES)) >= 0:
            yield self._decode(start, end)
            start = end + 1

    def _upwards(self) -> Iterator[str]:
        end, furthest = self._start - 1, max(0, self._start - NEARBY_BYTES)
        while (start := self._buffer.rfind(b"\n", furthest, end)) >= 0:
            yield self._decode(start + 1, end)
            end = start

    def _decode(self, start: int, end: int) -> str:
        self._effort.spend()
        text = self._buffer[start : min(end, start + _LONGEST_LINE)].decode(errors="replace")
        return text.removeprefix(ANNOTATION).rstrip()


def _before(lines: Iterator[str], until: str | tuple[str, ...]) -> Iterator[str]:
    for line in lines:
        if line.startswith(until):
            return
        yield line
