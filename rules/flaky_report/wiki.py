"""Jira's wiki markup as Markdown, as far as the reader of reports tells the two apart."""

import re

_BLOCK_TAG = re.compile(r"\{(code|noformat)(?::[^{}\n]{0,200})?\}")
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\{(?:color|quote|panel)(?::[^{}\n]{0,200})?\}|\{\}", ""),
        (r"\{[*_]\}", ""),
        (r"\{\{([^{}\n]{1,500})\}\}", r"`\1`"),
        (r"\[([^\[\]|\n]{1,300})\|(https?://[^\[\]|\s]{1,1000})[^\[\]\n]{0,50}\]", r"[\1](\2)"),
        (r"^ {0,8}#{1,6} ", "- "),
        (r"^ {0,8}h[1-6]\. ", "# "),
        (r"\\([_\[\]*#-])", r"\1"),
    ]
]


def as_markdown(text: str) -> str:
    text, parts, position = text.replace("\r\n", "\n").replace("\xa0", " "), [], 0
    while opening := _BLOCK_TAG.search(text, position):
        closing = f"{{{opening[1]}}}"
        pasted, _, _ = text[opening.end() :].partition(closing)
        parts += [_prose(text[position : opening.start()]), "\n```\n", pasted.strip("\n"), "\n```\n"]
        position = opening.end() + len(pasted) + len(closing)
    return "".join([*parts, _prose(text[position:])])


def _prose(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
