"""Require the sections and check boxes of a pull request's template that a maintainer has marked."""

import asyncio

from bot.api import (
    Context,
    Field,
    Options,
    Outcomes,
    Passed,
    Problem,
    PullRequest,
    Skipped,
    plain,
    review_pull_request,
    rule,
)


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
    if pr.author.is_bot or pr.draft:
        yield Skipped("A bot opened this." if pr.author.is_bot else "This is a draft.")
        return
    review = await asyncio.to_thread(
        review_pull_request,
        pr.body,
        templates=await ctx.pull_request_templates(),
        sections=options.sections,
        checkboxes=options.checkboxes,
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
