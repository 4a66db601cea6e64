"""Judge a pull request's description against its template. In doubt, a requirement is met."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from bot.reading.templates.answers import answered_sections, own_lines, own_text
from bot.reading.templates.boxes import Box, boxes_named, is_ticked, read_boxes
from bot.reading.templates.evidence import says
from bot.reading.templates.lines import Line, read_lines
from bot.reading.templates.listed import with_required
from bot.reading.templates.marks import headings_marked
from bot.reading.templates.model import NO_TEMPLATE, Section, Template
from bot.reading.templates.outline import Body, Outline, outline

_CHOICE = re.compile(r"(?i)\b(?:pick|choose|select|keep) (?:one|the)\b|\bone of\b|delete as|\byes ?/ ?no\b")
_ASIDE = re.compile(r"[\s*_>-]*+(?:[(\[].*|$)")


@dataclass(frozen=True)
class PullRequestReview:
    missing_sections: tuple[Section, ...]
    unticked: tuple[str, ...]
    """The boxes' texts."""
    template: Template | None


def review_pull_request(
    body: str,
    *,
    templates: Sequence[Template] = (),
    sections: Sequence[str] | None = None,
    checkboxes: Sequence[str] | None = None,
) -> PullRequestReview:
    """`sections` (headings) and `checkboxes` (parts of boxes' texts) replace what the template marks."""
    written = Body(body)
    boxes = read_boxes(written.text)
    template = _template_followed(templates, written, boxes)
    given = template or NO_TEMPLATE
    offered = read_boxes(given.text)
    marked = (box for box in offered if box.is_required)
    wanted = marked if checkboxes is None else boxes_named(checkboxes, offered, boxes)
    unticked = dict.fromkeys(box.text for box in wanted if not is_ticked(box, offered, boxes))
    found = outline(with_required(_as_marked(given), sections), written)
    return PullRequestReview(_missing(found, len(given.sections)), tuple(unticked), template)


def _as_marked(template: Template) -> Template:
    marks = zip(template.sections, headings_marked(template), strict=True)
    return replace(template, sections=tuple(replace(section, required=mark) for section, mark in marks))


def _template_followed(templates: Sequence[Template], body: Body, boxes: Sequence[Box]) -> Template | None:
    """A body that follows none is held to the one that GitHub fills in, which is in no folder of choices."""
    keys = {box.key for box in boxes}

    def fit(template: Template) -> tuple[float, bool, int]:
        offered = read_boxes(template.text)
        kept = len(outline(template, body).kept) + sum(box.key in keys for box in offered)
        share = kept / (len(template.sections) + len(offered) or 1)
        demands = sum(headings_marked(template)) + sum(box.is_required for box in offered)
        return kept + share, "pull_request_template/" not in template.path.lower(), -demands

    if len(templates) < 2:
        return next(iter(templates), None)
    best = max(templates, key=fit)
    return best if any(fit(best)[:2]) else None


def _missing(found: Outline, known: int) -> tuple[Section, ...]:
    """The sections from `known` on are the maintainer's, not the template's."""
    parts = {
        index: lines if index < known else _up_to_next_heading(lines, found.levels[index])
        for index, lines in found.parts.items()
    }
    answered = answered_sections(replace(found, parts=parts))
    return tuple(
        section
        for index, section in enumerate(found.template.sections)
        if section.required and index not in answered and not _may_be_answered(found, index)
    )


def _up_to_next_heading(lines: list[Line], level: int) -> list[Line]:
    return list(takewhile(lambda line: line.in_code or not 0 < line.level <= level, lines))


def _may_be_answered(found: Outline, index: int) -> bool:
    template, section = found.template, found.template.sections[index]
    if index in found.parts and _made_a_choice(section, found.parts[index]):
        return True
    if _was_renamed(found, index):
        return True
    is_opening = section.topic == "description" or (index == 0 and bool(template.text))
    if is_opening and says("description", list(own_lines(template, section, found.loose)), free_form=True):
        return True
    is_told = section.topic != "description" or not found.kept
    return index not in found.parts and is_told and says(section.topic, own_text(found), free_form=True)


def _was_renamed(found: Outline, index: int) -> bool:
    """Whether another heading, with an answer under it, stands between the section's neighbours."""
    if index in found.parts or not {index - 1, index + 1} <= found.parts.keys():
        return False
    above = found.parts[index - 1]
    below = above[len(_up_to_next_heading(above, found.levels[index - 1])) + 1 :]
    return any(own_lines(found.template, found.template.sections[index], below))


def _made_a_choice(section: Section, lines: list[Line]) -> bool:
    """Where the template offers options, its own words are an answer once they are cut down or changed."""

    def options(rows: list[Line]) -> set[str]:
        return {row.text.strip() for row in rows if not _ASIDE.fullmatch(row.text)}

    left = options(lines)
    return bool(_CHOICE.search(section.prefilled) and left) and left != options(read_lines(section.prefilled))
