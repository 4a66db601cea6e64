"""A bug report as its reporter wrote it: their own words, and the facts in them."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, StringConstraints

from bot.context import Context
from bot.model.options import Options
from bot.model.subjects import Issue
from bot.reading.environment import KNOWN_FACTS, EnvironmentFact
from bot.reading.languages import language_of
from bot.reading.markdown import uncommented
from bot.reading.patterns import Regex, first_capture
from bot.reading.templates import Review, review_report
from bot.reading.templates.evidence import reply_text

FactName = Annotated[str, StringConstraints(to_lower=True, pattern=r"^\w+$")]


class OwnFact(Options):
    """A fact that Usher does not know by itself."""

    pattern: Regex = Field(description="Finds it in one line; its first group, if any, is the value.")
    title: str = Field("", description="How a request names it.")
    command: str = Field("", description="Prints it.")


@dataclass(frozen=True, kw_only=True)
class Report:
    review: Review
    text: str
    """Title, body and replies, without the template's own lines, comments and quotations."""
    facts: Mapping[str, EnvironmentFact]
    language: str


def require_readable(names: Iterable[str], own_facts: Mapping[str, OwnFact]) -> None:
    """For validators."""
    for name in names:
        if name not in KNOWN_FACTS and name not in own_facts:
            choices = ", ".join(sorted([*KNOWN_FACTS, *own_facts]))
            raise ValueError(f"Usher cannot read {name!r}; define it under facts, or choose from {choices}")


async def read_report(
    issue: Issue,
    ctx: Context,
    *,
    own_facts: Mapping[str, OwnFact] | None = None,
    environment: Sequence[str] | None = None,
    sections: Sequence[str] | None = None,
) -> Report:
    """`environment` and `sections` are as for `review_report`."""
    templates = await ctx.issue_templates()
    replies = [each.body for each in await ctx.comments(issue) if each.author == issue.author]

    def read() -> Report:
        review = review_report(
            issue.title,
            issue.body,
            replies=replies,
            labels=issue.labels,
            templates=templates,
            environment=environment,
            sections=sections,
            project=[issue.repository.name],
        )
        given = {line.strip() for each in templates for line in each.text.split("\n")} - {"```", "~~~"}
        body = "\n".join(line for line in uncommented(issue.body).split("\n") if line.strip() not in given)
        text = "\n\n".join([issue.title, body, *map(reply_text, replies)])
        found = {name: first_capture(fact.pattern, text) for name, fact in (own_facts or {}).items()}
        own = {name: EnvironmentFact(name, *each) for name, each in found.items() if each}
        language = language_of(f"{issue.title}\n\n{body}")
        return Report(review=review, text=text, facts=review.environment | own, language=language)

    return await asyncio.to_thread(read)
