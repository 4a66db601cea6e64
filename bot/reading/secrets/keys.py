"""Private keys in PEM, OpenSSH and PGP armour."""

import re
from collections.abc import Iterator

from bot.reading.secrets.values import Span, looks_random

_LABEL = r"(?:[A-Z0-9]{2,9} )?PRIVATE KEY(?: BLOCK)?-----"
_BEGIN = re.compile(rf"-----BEGIN {_LABEL}")
# Lines may be indented, quoted, escaped or stamped by a log. Backticks and brackets are Markdown's.
_WHOLE = re.compile(rf"((?:[^-`\[\]]++|-(?!----))*+)-----END {_LABEL}")
_CUT_OFF = re.compile(r"(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{40,}+){4,}+")
_MATERIAL = re.compile(r"[A-Za-z0-9+/]{40,}+")
_SHORTEST = 60  # An Ed25519 key takes 64 characters.


def private_keys(text: str) -> Iterator[Span]:
    for begin in _BEGIN.finditer(text):
        whole = _WHOLE.match(text, begin.end())
        if whole and _is_key(whole[1]):
            yield Span(begin.start(), whole.end(), "private_key")
        elif (cut := _CUT_OFF.match(text, begin.end())) and _is_key(cut[0]):
            yield Span(begin.start(), cut.end(), "private_key")


def _is_key(body: str) -> bool:
    material = "".join(_MATERIAL.findall(body))
    is_abridged = "..." in body or "…" in body or "***" in body
    return len(material) >= max(_SHORTEST, len(body) // 3) and not is_abridged and looks_random(material)
