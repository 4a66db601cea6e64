"""Ask each pull request to name its Jira ticket."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from bot.api import (
    Context,
    Field,
    Label,
    LabelName,
    Options,
    Outcomes,
    Passed,
    PathPattern,
    PathPatterns,
    Problem,
    PullRequest,
    Skipped,
    code,
    corrected_title,
    find_keys,
    link,
    listed,
    rule,
    title_with_key,
)

_MOST_FILES_LISTED = 3000
_WHOLE_TITLE = 320


def _project_key(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]+", key := text.strip()):
        raise ValueError("a project key is the part before the dash, such as MXNET; write several as [A, B]")
    return key.upper()


def _site(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]+(/\S*)?", url):
        raise ValueError("should be Jira's address, starting with https://")
    return re.sub(r"/(browse|projects|secure|jira/(?:software|core|servicedesk))(/.*)?$", "", url).rstrip("/")


Word = Annotated[str, Field(min_length=1)]


class Exempt(Options):
    bots: bool = Field(True, description="Pull requests that an App opened, such as Dependabot's.")
    drafts: bool = Field(True, description="Drafts, until they are ready for review.")
    labels: list[LabelName] = Field(["no-jira"], description="Labels that waive the ticket.")
    authors: list[Word] = Field([], description="Logins.")
    paths: list[PathPattern] = Field(
        [], description="Changes to these files alone, written as in `.gitignore`."
    )
    title_prefixes: list[Word] = Field([], description="Such as `MINOR:`, in any case.")


class JiraLink(Options):
    projects: list[Annotated[str, AfterValidator(_project_key)]] = Field(
        min_length=1, description="The keys of the Jira projects."
    )
    site: Annotated[str, AfterValidator(_site)] | None = Field(None, description="Jira's address, for links.")
    help: str = Field("", description="The project's own words on how to get a ticket, in Markdown.")
    label: LabelName = Field("needs-jira", description="Stays on while the ticket is missing.")
    exempt: Exempt = Field(Exempt(), description="What needs no ticket.")

    @model_validator(mode="after")
    def _cannot_waive_itself(self) -> Self:
        if self.label.casefold() in map(str.casefold, self.exempt.labels):
            raise ValueError(f"{self.label} cannot both mark a missing ticket and be in exempt.labels")
        return self


@rule
async def jira_link(pr: PullRequest, options: JiraLink, ctx: Context) -> Outcomes:
    """Require the key of a ticket in the title."""
    mentions = find_keys(pr.title, options.projects)
    if keys := list(dict.fromkeys(mention.key for mention in mentions if mention.exact)):
        tickets = [link(key, f"{options.site}/browse/{key}") if options.site else code(key) for key in keys]
        yield Passed(f"The title names {listed(tickets)}.")
        return
    if reason := await _exemption(pr, options.exempt, ctx):
        yield Skipped(f"No ticket is needed {reason}.")
        return

    yield Label(options.label, color="d93f0b", description="The title names no Jira ticket")
    if mentions:
        title = code(corrected_title(pr.title, options.projects), _WHOLE_TITLE)
        fix = f"Jira does not recognise {code(mentions[0].written)}. This title would work:\n\n{title}"
        yield Problem("The Jira key in the title is not quite right.", fix)
    else:
        yield Problem("The title has no Jira key.", _how_to_add_one(pr, options))


async def _exemption(pr: PullRequest, exempt: Exempt, ctx: Context) -> str | None:
    if exempt.bots and pr.author.is_bot:
        return "from a bot"
    if pr.author.login.lower() in (author.lower().removeprefix("@") for author in exempt.authors):
        return f"from {code(pr.author.login)}"
    if label := next(filter(pr.has_label, exempt.labels), None):
        return f"with the {code(label)} label"
    if prefix := next((each for each in exempt.title_prefixes if _starts_with(pr.title, each)), None):
        return f"when the title starts with {code(prefix)}"
    if exempt.drafts and pr.draft:
        return "while this is a draft"
    if exempt.paths and await _changes_only(pr, PathPatterns(exempt.paths), ctx):
        return "for these files"
    return None


def _starts_with(title: str, prefix: str) -> bool:
    """`MINOR` is not the start of "Minority"."""
    word_end = r"(?!\w)" if prefix[-1].isalnum() else ""
    return re.match(re.escape(prefix) + word_end, title.lstrip(), re.IGNORECASE) is not None


async def _changes_only(pr: PullRequest, patterns: PathPatterns, ctx: Context) -> bool:
    count = 0
    async for path in ctx.changed_paths(pr):
        if not patterns.match(path):
            return False
        count += 1
    # GitHub lists no more than this, and the rest could be anything.
    return 0 < count < _MOST_FILES_LISTED


def _how_to_add_one(pr: PullRequest, options: JiraLink) -> str:
    example = code(title_with_key(pr.title, f"{options.projects[0]}-123"), _WHOLE_TITLE)
    projects = [
        link(key, f"{options.site}/browse/{key}") if options.site else code(key) for key in options.projects
    ]
    where = (
        f"Find the ticket for this change in the Jira project {listed(projects, 'or')}, or create one there."
    )
    parts = [f"{where} Then put its key in the title, as in {example}.", options.help.strip()]
    if cases := _exempt_cases(options.exempt):
        parts.append("No ticket is needed:\n\n" + "\n".join(f"- {case}" for case in cases))
    return "\n\n".join(filter(None, parts))


def _exempt_cases(exempt: Exempt) -> list[str]:
    cases = {
        "if the title starts with {}": exempt.title_prefixes,
        "if the change touches only {}": exempt.paths,
        "if a maintainer adds the {} label": exempt.labels,
    }
    named = [words.format(listed(list(map(code, items)), "or")) for words, items in cases.items() if items]
    return named + ["while the pull request is a draft"] * exempt.drafts
