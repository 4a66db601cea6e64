"""Ask a bug report for what it lacks, and for nothing else."""

import asyncio
from typing import Annotated

from pydantic import AfterValidator

from bot.api import (
    KNOWN_FACTS,
    Context,
    Field,
    Issue,
    Label,
    LabelName,
    Options,
    Outcomes,
    Passed,
    Problem,
    Review,
    Section,
    Skipped,
    code,
    flaky,
    listed,
    plain,
    read_flaky_report,
    review_report,
    rule,
)

_LONGEST_HINT = 1500
_KINDS = {"feature": "a feature request", "question": "a question", "flaky": "a flaky-test report"}


def _known_fact(name: str) -> str:
    if name.lower() not in KNOWN_FACTS:
        raise ValueError(f"Usher cannot read {name!r}; choose from {', '.join(sorted(KNOWN_FACTS))}")
    return name.lower()


class IssueTemplate(Options):
    environment: list[Annotated[str, AfterValidator(_known_fact)]] | None = Field(
        None,
        description="The facts that a bug report must state. By default, those that its template requires.",
    )
    sections: list[str] | None = Field(
        None,
        description="The headings that a bug report must answer. By default, its template's required ones.",
    )
    help: str = Field(
        "", description="The project's own words, in Markdown, in place of the template's instructions."
    )
    label: LabelName = Field("needs-info", description="Stays on while something is missing.")
    ask_maintainers: bool = Field(False, description="Whether maintainers' own reports are asked too.")


@rule(comments="author")
async def issue_template(issue: Issue, options: IssueTemplate, ctx: Context) -> Outcomes:
    """Require the sections and environment facts that the project needs; an edit or a reply supplies them."""
    if issue.author.is_bot:
        yield Skipped("A bot opened this.")
        return
    if await _is_flaky_report(issue, ctx):
        yield Skipped(f"This is {_KINDS['flaky']}.")
        return

    review = await _review(issue, options, ctx, replies=[])
    if _lacks_something(review):
        replies = [each.body for each in await ctx.comments(issue) if each.author == issue.author]
        review = await _review(issue, options, ctx, replies) if replies else review

    if review.kind != "bug":
        yield Skipped(f"This reads as {_KINDS.get(review.kind, 'something other than a bug report')}.")
    elif not _lacks_something(review):
        facts = [f"{name} {code(fact.value, 40)}" for name, fact in review.environment.items()]
        yield Passed(f"There is nothing more to ask. Environment: {listed(facts) or 'not stated'}.")
    elif not options.ask_maintainers and await ctx.is_maintainer(issue.author):
        yield Skipped("A maintainer opened this.")
    else:
        yield Label(
            options.label, color="fbca04", description="The report lacks details that the project needs"
        )
        yield Problem("This report is missing some details.", _request(review, options))


async def _is_flaky_report(issue: Issue, ctx: Context) -> bool:
    entries = flaky.registry_entries(await ctx.facts(flaky.REGISTRY, subject=issue.key))
    if any(entry.state != "withdrawn" or entry.closed_as for entry in entries):
        return True
    return (await asyncio.to_thread(read_flaky_report, issue.title, issue.body)).flaky


async def _review(issue: Issue, options: IssueTemplate, ctx: Context, replies: list[str]) -> Review:
    return await asyncio.to_thread(
        review_report,
        issue.title,
        issue.body,
        replies=replies,
        labels=issue.labels,
        templates=await ctx.issue_templates(),
        environment=options.environment,
        sections=options.sections,
        project=[issue.repository.name],
    )


def _lacks_something(review: Review) -> bool:
    return bool(review.missing_facts or review.missing_sections)


def _request(review: Review, options: IssueTemplate) -> str:
    # An environment section is missing only for want of facts, and those are named one by one.
    sections = [
        each for each in review.missing_sections if not (each.is_environment and review.missing_facts)
    ]
    items = [_fact_item(name) for name in review.missing_facts]
    items += [f"an answer to “{plain(section.title)}”" for section in sections]
    parts = ["Please add:", "\n".join(f"- {item}" for item in items)]
    parts += [options.help.strip()] if options.help else _instructions(review, sections)
    return "\n\n".join([*parts, "Edit the report or reply here; either one clears the label."])


def _fact_item(name: str) -> str:
    kind = KNOWN_FACTS[name]
    return f"{kind.title} ({code(kind.command)} prints it)" if kind.command else kind.title


def _instructions(review: Review, sections: list[Section]) -> list[str]:
    """The template's own hints. Maintainers wrote them, so their links stay links."""
    offered = review.template.sections if review.template and review.missing_facts else ()
    environment = [each for each in offered if each.is_environment and each.hint]
    fitting = [each for each in environment if each in review.missing_sections] or environment[:1]
    quoted = []
    for section in (each for each in [*fitting, *sections] if each.hint):
        hint = section.hint if len(section.hint) <= _LONGEST_HINT else section.hint[:_LONGEST_HINT] + "…"
        lines = "\n".join(f"> {line}".rstrip() for line in hint.split("\n"))
        quoted.append(f"Under “{plain(section.title)}”, the template says:\n\n{lines}")
    return quoted
