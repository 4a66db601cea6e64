"""Find a template's sections in an issue's body, however their headings were changed."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from bot.reading.environment.labels import facts_asked
from bot.reading.templates.lines import BOLD, PLAIN, Line, read_lines, squeeze
from bot.reading.templates.model import Section, Template
from bot.reading.templates.topics import topic_of
from bot.reading.text import normalise

_ALIKE = 85
_MOST_GUESSES = 200
_LONGEST_HEADING = 300
_REMARK = re.compile(r"[(（\[][^()（）\[\]]*+[)）\]]")
_NUMBERING = re.compile(r"^\W*+\d{1,2}[.)、）]")
_COLON = re.compile(r"[:：]")


@dataclass(frozen=True)
class Outline:
    template: Template
    parts: dict[int, list[Line]]
    """What stands under each section that was found, by the section's index."""
    loose: list[Line]
    """What stands under none."""
    kept: frozenset[int]
    """The sections whose headings are still the template's, not merely on the same topic."""


def outline(template: Template, body: str) -> Outline:
    lines = read_lines(_unjoin(template, normalise(body)))
    starts, kept = _Matcher(template.sections).find(lines)
    parts: dict[int, list[Line]] = {}
    loose: list[Line] = []
    current, level = loose, 0
    for row, line in enumerate(lines):
        if row in starts:
            index, rest = starts[row]
            current, level = parts.setdefault(index, []), line.level
            current.append(Line(rest))
        elif line.level and line.level == level and _opens_foreign_section(line, current):
            current = loose
            current.append(Line(line.rest))
        elif line.text:
            current.append(line)
    return Outline(template, parts, loose, kept)


def heading_key(heading: str) -> str:
    plain = _NUMBERING.sub("", heading)
    return squeeze(_REMARK.sub("", plain)) or squeeze(plain)


def _opens_foreign_section(line: Line, current: list[Line]) -> bool:
    """A section of an older template ends the one above it; a reporter's own subheading does not."""
    if line.in_code:
        return False
    is_closed = bool(current) and current[-1].text.strip() == "_No response_"
    return is_closed or (len(line.heading) < 30 and topic_of(line.heading) in ("aside", "environment"))


def _unjoin(template: Template, body: str) -> str:
    """Give back their own lines to headings that a lost line break has put inside others."""
    for section in template.sections:
        for written in (f"{'#' * section.level} {section.heading}", f"**{section.heading}**"):
            before, found, after = body.partition(written)
            lead = before.rpartition("\n")[2]
            is_inside = lead.strip(" #>*-`") and lead.endswith(" ")
            if found and f"\n{written}" not in body and (is_inside or " ## " in after.partition("\n")[0]):
                body = f"{before}\n{written}\n{after}"
    return body


class _Matcher:
    def __init__(self, sections: tuple[Section, ...]) -> None:
        self._sections = sections
        self._keys = [heading_key(section.heading) for section in sections]
        self._indexes: dict[str, list[int]] = {}
        for index, key in enumerate(self._keys):
            self._indexes.setdefault(key, []).append(index)
        self._prefilled = {squeeze(row) for section in sections for row in section.prefilled.split("\n")}
        self._starts: dict[int, tuple[int, str]] = {}
        self._found: set[int] = set()

    def find(self, lines: list[Line]) -> tuple[dict[int, tuple[int, str]], frozenset[int]]:
        """Surer kinds of match go first, and each section is found once."""
        styled = [(row, line) for row, line in enumerate(lines) if line.level and not line.in_code]
        for row, line in styled:
            self._claim_exact(row, line.heading, line.rest)
        for row, line in enumerate(lines):
            if len(self._found) < len(self._sections) and len(line.text) > 1 and row not in self._starts:
                self._claim_unstyled(row, line)
        others = [(row, line) for row, line in styled if row not in self._starts][:_MOST_GUESSES]
        for row, line in others:
            self._claim_reworded(row, line)
        kept = frozenset(self._found)
        for row, line in others:
            self._claim_by_topic(row, line)
        return self._starts, kept

    def _claim(self, row: int, candidates: list[int], rest: str) -> bool:
        index = next((each for each in candidates if each not in self._found), None)
        if index is None or row in self._starts:
            return False
        self._starts[row] = (index, rest)
        self._found.add(index)
        return True

    def _claim_exact(self, row: int, heading: str, rest: str) -> bool:
        candidates = self._indexes.get(heading_key(heading)) if len(heading) < _LONGEST_HEADING else None
        if not candidates:
            return False
        same = [index for index in candidates if squeeze(self._sections[index].heading) == squeeze(heading)]
        return self._claim(row, same + candidates, rest)

    def _claim_unstyled(self, row: int, line: Line) -> None:
        if line.in_code:
            # A stray fence can turn the rest of a report into code.
            if 1 < line.level <= BOLD:
                self._claim_exact(row, line.heading, line.rest)
        elif not self._claim_exact(row, line.text, "") and (colon := _COLON.search(line.text)):
            self._claim_exact(row, line.text[: colon.start()], line.text[colon.end() :])

    def _claim_reworded(self, row: int, line: Line) -> None:
        heading = line.heading[:_LONGEST_HEADING]
        if squeeze(line.text) in self._prefilled:
            return
        open_keys = {index: key for index, key in enumerate(self._keys) if index not in self._found}
        near = process.extractOne(heading_key(heading), open_keys, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        if near and facts_asked(heading) == facts_asked(self._sections[near[2]].heading):
            self._claim(row, [near[2]], line.rest)
            return
        for index in open_keys:
            own = self._sections[index].heading
            if heading.casefold().startswith(own.casefold() + " ") and len(heading) > len(own) + 15:
                self._claim(row, [index], line.heading[len(own) :] + line.rest)

    def _claim_by_topic(self, row: int, line: Line) -> None:
        topic, facts = topic_of(line.heading), facts_asked(line.heading)
        if topic in (None, "aside") or line.level == PLAIN or squeeze(line.text) in self._prefilled:
            return
        alike = [
            index
            for index, section in enumerate(self._sections)
            if section.topic == topic and facts_asked(section.heading) == facts
        ]
        self._claim(row, alike, line.rest)
