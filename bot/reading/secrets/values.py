"""What the finders share: a secret's place, and how to tell a real value from a made-up one."""

import re
from typing import Literal, NamedTuple

SecretKind = Literal["token", "private_key", "password", "phone", "chat"]


class Span(NamedTuple):
    start: int
    end: int
    kind: SecretKind
    issuer: str = ""


_FOLDED = {code: ord(chr(code).lower()) for code in range(0x80)}
_FOLDED |= {code + 0xFEE0: _FOLDED[code] for code in range(0x21, 0x7F)}
_FOLDED |= {ord(space): ord(" ") for space in "\u00a0\u3000"}

_MADE_UP = re.compile(
    r"example|sample|placeholder|redacted|changeme|dummy|your[-_]|your(?:api|key|token|secret|pass)|[-_]here\b"
    r"|xxxxx|0000000|1234567|abcdefg"
)
# Long random values spell short words by chance, so only their ends are searched.
_END = 40


def fold(text: str) -> str:
    """Lower case and half width, with every character at its old offset."""
    return text.lower() if text.isascii() else text.translate(_FOLDED)


def looks_random(value: str) -> bool:
    """False for placeholders, masked values and the keys that documentation prints."""
    ends = value if len(value) <= 2 * _END else f"{value[:_END]} {value[-_END:]}"
    return len(set(value)) >= 8 and not is_made_up(ends)


def is_made_up(value: str) -> bool:
    return bool(_MADE_UP.search(value.lower()))
