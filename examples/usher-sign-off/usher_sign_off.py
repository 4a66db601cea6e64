"""Ask for a Signed-off-by line in every commit of a pull request."""

import re

from bot.api import (
    Context,
    Field,
    Label,
    LabelName,
    Note,
    Options,
    Outcomes,
    Passed,
    Problem,
    PullRequest,
    Record,
    Request,
    Skipped,
    code,
    command,
    rule,
)

_SIGN_OFF = re.compile(r"^Signed-off-by: [^<>\n]+<[^<>@\s]+@[^<>\s]+>", re.MULTILINE | re.IGNORECASE)
_MERGE = re.compile(r"Merge (branch|remote-tracking branch|pull request) ")
_VOUCHED = "sign_off.vouched"
_MOST_SHOWN = 10


class SignOff(Options):
    label: LabelName = Field("needs-sign-off", description="Stays on while a commit lacks the line.")


@rule
async def sign_off(pr: PullRequest, options: SignOff, ctx: Context) -> Outcomes:
    if vouched := await ctx.facts(_VOUCHED, topics=[pr.head_sha]):
        yield Skipped(f"{code(vouched[0].data['by'])} vouched for these commits.")
        return
    messages = await ctx.commit_messages(pr)
    unsigned = [each for each in messages if not (_SIGN_OFF.search(each) or _MERGE.match(each))]
    if not unsigned:
        yield Passed("Every commit is signed off.")
        return
    # A commit's message is a stranger's text, and `code` keeps it text.
    titles = "".join(f"- {code(each.splitlines()[0] if each else '')}\n" for each in unsigned[:_MOST_SHOWN])
    yield Label(options.label, color="d93f0b", description="A commit has no Signed-off-by line")
    yield Problem(
        f"Commits with no `Signed-off-by` line: {len(unsigned)} of {len(messages)}.",
        fix=f"{titles}\nRun `git rebase --signoff HEAD~{len(messages)}`, then `git push --force-with-lease`.",
    )


@command("vouch")
async def vouch(pr: PullRequest, options: SignOff, ctx: Context, request: Request) -> Outcomes:
    """Accept the commits that are there now without a sign-off."""
    yield Record(_VOUCHED, request.id, {"by": request.sender.login}, topic=pr.head_sha)
    yield Note(f"The commits up to {code(pr.head_sha[:7])} need no sign-off.")
