"""Read the sections of a Markdown template."""

import re
import textwrap
from dataclasses import replace
from itertools import takewhile

from bot.reading.templates.demands import facts_named, is_marked_required
from bot.reading.templates.lines import BOLD, FENCE, PLAIN, Line, read_lines
from bot.reading.templates.model import Section
from bot.reading.templates.topics import topic_of

_LABEL = re.compile(r"(?:[-*+] |\d{1,2}[.)] )?\**([^\W\d][^:：*]{1,60})\**[:：](?!//)\**(.*)")
_NOTICE = re.compile(r"(?i)\W*(?:note|important|warning|tip|thanks?|before|do not|don't|注意?)\b")
_EMPTY_ITEM = re.compile(r"\s*(?:\d+[.)]|[-*+])\s*")
# A tag between two words is one that the hint speaks of.
_TAG = r"</?(?:details|pre|br)>"
_MARKUP = re.compile(
    rf"<!--+|--+>|(?<![\w,] )(?<!`){_TAG}|{_TAG}(?! \w|[`.,])|<summary>.{{0,200}}?</summary>"
)
_RULE = re.compile(r"(?:^|\n\n)(?:-{3,}+|\*{3,}+|_{3,}+)(?=\n|$)")
_APPEAL = re.compile(
    r"(?i)\b(?:donat(?:e|ing|ions?)|sponsor\w*|open ?collective|patreon|backers?)\b"
    r"|consider supporting|bountysource"
    r"|\bstar (?:us|this|the (?:repo|project))|^\W*+thank(?:s| you)\b[^.!\n]*+\W*+$|捐|赞助"
)


def read_sections(text: str) -> tuple[Section, ...]:
    rows = text.split("\n")
    lines = read_lines(text)
    first = next((index for index, line in enumerate(lines) if _is_heading(line)), len(lines))
    headings = {index: label for index in range(first) if (label := _as_label(lines, index))}
    headings |= {index: line for index, line in enumerate(lines) if _is_heading(line)}
    ends = [*headings, len(rows)][1:]
    sections = tuple(
        _section(line, rows[start], rows[start + 1 : end])
        for (start, line), end in zip(headings.items(), ends, strict=True)
    )
    return (*sections[:-1], *(replace(last, hint=_without_footer(last.hint)) for last in sections[-1:]))


def readable_hint(text: str) -> str:
    """Instructions as they can be quoted: visible, and with no fence or blank to fill in."""
    rows = [row for row in _MARKUP.sub("", text).split("\n") if not _EMPTY_ITEM.fullmatch(row)]
    paragraphs = re.split(r"\n{2,}", "\n".join("" if FENCE.match(row) else row.rstrip() for row in rows))
    # A leading hash sign was a shell comment, and would now be a heading.
    tidy = (re.sub(r"(?m)^#+ ", "", textwrap.dedent(paragraph).strip()) for paragraph in paragraphs)
    return "\n\n".join(filter(None, tidy))


def _without_footer(hint: str) -> str:
    """What closes a template stands under its last heading, and is not about it."""
    rules = list(_RULE.finditer(hint))
    if rules and not facts_named("", hint[rules[-1].end() :]):
        hint = hint[: rules[-1].start()]
    paragraphs = hint.split("\n\n")
    while paragraphs and _APPEAL.search(paragraphs[-1]):
        lines = paragraphs.pop().split("\n")
        kept = "\n".join(takewhile(lambda line: not _APPEAL.search(line), lines))
        if kept and facts_named("", kept):
            return "\n\n".join([*paragraphs, kept])
    return "\n\n".join(paragraphs)


def _is_heading(line: Line) -> bool:
    if line.in_code or not any(map(str.isalpha, line.heading)):
        return False
    return line.level < BOLD or not (_NOTICE.match(line.heading) or line.heading.endswith("!"))


def _as_label(lines: list[Line], index: int) -> Line | None:
    """Above the first heading, or with none, "Version:" on a line of its own opens a section."""
    line = lines[index]
    match = None if line.in_code else _LABEL.fullmatch(line.text)
    if not match or _NOTICE.match(match[1]) or re.match(r"(?i)please|请|if |for ", match[1]):
        return None
    introduces_list = index + 1 < len(lines) and lines[index + 1].text.lstrip().startswith(("- ", "* "))
    if topic_of(match[1]) or not (match[2].strip() or introduces_list):
        return line._replace(level=PLAIN, heading=match[1], rest=match[2])
    return None


def _section(line: Line, written: str, rows: list[str]) -> Section:
    heading = " ".join(re.sub(r"\*\*|`", "", line.heading).split())
    comment = "".join(written.partition("<!--")[1:])
    prefilled = "\n".join([line.rest + comment, *rows]).strip("\n")
    hint = readable_hint(prefilled)
    topic = topic_of(heading)
    asks = facts_named(heading, hint)
    if topic is None and ("os" in asks or len(asks) > 1):
        topic = "environment"
    return Section(
        heading=heading,
        required=is_marked_required(heading, hint),
        hint=hint,
        asks=asks if topic == "environment" else (),
        topic=topic,
        level=line.level,
        prefilled=prefilled,
    )
