"""Quote a template's hint so that it reads as written, and notifies nobody."""

import re

_LONGEST = 1500
# Maintainers wrote the hints, so their links stay links.
_KEPT = (
    r"(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
    r"|\[[^\[\]\n]*+\]\([^()\s]*+\)|<a\s[^<>]*+>|</a>|<https?://[^<>\s]*+>|https?://[^\s<>]++"
)
_ALIVE = (
    r"(?<![a-z0-9])@[a-z0-9][\w-]*+(?:/[\w-]++)?"
    r"|(?<![\w&])(?:[\w.-]++(?:/[\w.-]++)?)?#\d++\b|\bGH-\d++\b"
    r"|</?[a-z][^<>`\n]*+>"
)
_PIECE = re.compile(rf"{_KEPT}|(?P<alive>(?:{_ALIVE})++)|(?P<stray>\\?`)", re.ASCII | re.IGNORECASE)


def quoted(hint: str) -> str:
    short = hint if len(hint) <= _LONGEST else hint[:_LONGEST] + "…"
    return "\n".join(f"> {line}".rstrip() for line in _PIECE.sub(_inert, short).split("\n"))


def _inert(piece: re.Match[str]) -> str:
    if piece["stray"]:  # It would pair with the next one that is added.
        return "\\`"
    return f"`{piece[0]}`" if piece["alive"] else piece[0]
