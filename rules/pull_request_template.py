"""Require the sections and check boxes of a pull request's template that a maintainer has marked."""

import asyncio
import hashlib
from datetime import timedelta

from bot.api import (
    Context,
    Field,
    Options,
    Outcomes,
    Passed,
    Problem,
    PullRequest,
    Record,
    Repository,
    Skipped,
    code,
    plain,
    review_pull_request,
    rule,
)

_OPENED_WITH = "pull_request_template.opened_with"
_JUST_OPENED = timedelta(hours=1)


class PullRequestTemplate(Options):
    sections: list[str] | None = Field(
        None, description='Headings to answer. By default, those marked "(Required)".'
    )
    checkboxes: list[str] | None = Field(
        None, description="Boxes to tick, by part of their text. By default, those so marked."
    )
    ask_maintainers: bool = Field(True, description="Whether maintainers' own pull requests are asked too.")


@rule
async def pull_request_template(pr: PullRequest, options: PullRequestTemplate, ctx: Context) -> Outcomes:
    if pr.author.is_bot:
        yield Skipped("A bot opened this.")
        return
    templates = await ctx.pull_request_templates()
    revision = hashlib.sha256("\0".join(each.text for each in templates).encode()).hexdigest()
    at_opening = [fact.data["revision"] for fact in await ctx.facts(_OPENED_WITH, subject=pr.key)]
    if not at_opening and ctx.now - pr.created_at < _JUST_OPENED:
        at_opening = [revision]
        yield Record(_OPENED_WITH, str(pr.number), {"revision": revision})
    if pr.draft:
        yield Skipped("This is a draft.")
        return
    review = await asyncio.to_thread(
        review_pull_request,
        pr.body,
        templates=templates,
        sections=options.sections,
        checkboxes=options.checkboxes,
        may_be_older=at_opening != [revision],
    )
    items = [f"- answer “{plain(section.title)}”" for section in review.missing_sections]
    items += [
        f"- tick “{plain(text)}”, once it is true" for text in review.unticked if text not in review.absent
    ]
    if review.absent:
        lines = "\n".join(f"- [x] {text}" for text in review.absent)
        which = "this line, once it is" if len(review.absent) == 1 else "these lines, once they are"
        # Each line opens with a dash, so nothing in it can close the fence.
        items.append(f"- add {which} true:\n\n```\n{lines}\n```")
    if not items:
        yield Passed("The description has all that is required.")
    elif not options.ask_maintainers and await ctx.is_maintainer(pr.author):
        yield Skipped("A maintainer opened this.")
    else:
        yield Problem("The description is not complete.", "\n".join(["Please edit it, and:", "", *items]))
    for phrase in review.unknown:
        yield Skipped(
            f"For the maintainers: `checkboxes` names “{plain(phrase)}”, but the template has no such box, "
            "so it is not required."
        )


@rule
async def check_templates(repository: Repository, options: PullRequestTemplate, ctx: Context) -> Outcomes:
    for path, error in (await ctx.template_errors(for_pull_requests=True)).items():
        yield Problem(f"{code(path)} cannot be read: {code(error, 400)}.")
