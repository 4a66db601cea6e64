"""Turn a console's bytes into whole lines of valid UTF-8, without colours, time stamps or prefixes."""

import codecs
import re

from bot.reading.logs.limits import BLOCK_BYTES

_COLOURS = re.compile(rb"\x1b(?:\[[0-9;:?]{0,60}[A-Za-z]|\(B|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
# Some archives of logs spell the escape character out.
_SPELLED_COLOURS = re.compile(rb"\^\[\[[0-9;]{0,60}[A-Za-z]")
_ACTIONS_STAMP = re.compile(rb"\n\d\d\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d\d\d\d\d\d\dZ ?")
_STAMP = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)"
_PREFIX = re.compile(
    rb"\n(?:%s)(?: |(?=\n))"
    % b"|".join(
        (
            _STAMP + rb"(?: \d\d[OE]\+?)?",  # GitLab adds the stream's number
            rb"\[" + _STAMP + rb"\]",  # Jenkins pipelines
            rb"\d\d:\d\d:\d\d(?:\.\d{3})?",
            rb"\[\d\d:\d\d:\d\d\]",
            rb"#\d{1,3} \d{1,5}\.\d{1,3}",  # docker build
        )
    )
)
_NAMED_PREFIXES = (
    # Each is slow to look for, so it comes with a text that it cannot occur without.
    (b"Z ", b"\t", re.compile(rb"\n[^\t\n]{1,200}+\t[^\t\n]{1,200}+\t" + _STAMP + b" ?")),  # gh run view
    (b"1 ", b" | ", re.compile(rb"\n[a-z][\w.-]{0,60}+(?<=[-_]\d) {1,40}+\| ?")),  # docker compose
    (b":test", b": ", re.compile(rb"\n[@\w/.-]{1,80}+:test[\w:-]{0,30}+(?<=:) ")),  # Turborepo
    (b" test: ", b"/", re.compile(rb"\n[\w.-]{1,40}+/[\w/.-]{1,80}+ test: ")),  # pnpm
)


class Cleaner:
    def __init__(self) -> None:
        self._unfinished = b""

    def clean(self, block: bytes) -> bytes:
        """Return the lines that this block completes, each ending in a newline."""
        text = self._unfinished + block
        end = max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1
        if not end and len(text) > BLOCK_BYTES:
            end = len(text)  # A giant line is read as several.
        self._unfinished = text[end:]
        return _clean_lines(text[:end])

    def flush(self) -> bytes:
        text, self._unfinished = self._unfinished, b""
        return _clean_lines(text)


def _clean_lines(text: bytes) -> bytes:
    if not text:
        return text
    if not text.isascii():
        text = text.replace(codecs.BOM_UTF8, b"").decode(errors="replace").encode()
    if b"\x1b" in text:
        text = _COLOURS.sub(b"", text)
    if b"^" in text:
        text = _SPELLED_COLOURS.sub(b"", text)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = b"\n" + text + (b"" if text.endswith(b"\n") else b"\n")
    text = _PREFIX.sub(b"\n", _ACTIONS_STAMP.sub(b"\n", text))
    for rare, common, prefix in _NAMED_PREFIXES:
        if rare in text and common in text:
            text = prefix.sub(b"\n", text)
    return text[1:]
