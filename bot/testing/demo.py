"""Play four stories through the real server, and show what the contributor sees."""

import tempfile
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from bot.store.queue import Pacing
from bot.testing import stories
from bot.testing.github import Issue, Job, PullRequest, Repository
from bot.testing.stage import Stage, staged

_CHECK_STYLES = {"success": ("✓", "green"), "failure": ("✗", "red")}


async def play() -> None:
    console = Console(width=min(Console().width, 100), highlight=False)
    with tempfile.TemporaryDirectory() as folder:
        async with staged(Path(folder), Pacing()) as stage:
            console.print(
                f"Usher runs at {stage.server.url}, and a simulated GitHub at {stage.github.web_url}."
            )
            repository = stage.repository(stories.CONFIGURATION, stories.FILES, name="example/mxnet")
            demo = _Demo(stage, repository, console)
            await demo.no_ticket()
            await demo.nothing_to_go_on()
            await demo.flaky_report()
            await demo.crash()
            console.rule()
            console.print(
                f"That took {len(stage.github.deliveries)} webhooks and {len(stage.github.calls)} API calls. "
                "Next: [bold]make run[/] (or [bold]usher serve[/]) sets up your own App."
            )


class _Demo:
    def __init__(self, stage: Stage, repository: Repository, console: Console) -> None:
        self._stage = stage
        self._repository = repository
        self._console = console

    async def no_ticket(self) -> None:
        self._console.rule("A pull request with no ticket")
        title = "Support float16 in L2Normalization operator"
        pr = self._repository.open_pull_request(author="contributor", title=title, fork=True)
        await self._show("A contributor opens a pull request.", pr)
        pr.edit(by="contributor", title=f"[MXNET-92] {title}")
        await self._show("They put the ticket's key in the title.", pr)

    async def nothing_to_go_on(self) -> None:
        self._console.rule("A bug report with nothing to go on")
        issue = self._repository.open_issue(
            author="reporter", title="can not install", body=stories.R_CONSOLE
        )
        await self._show("A reporter deletes the template and pastes a few lines from a console.", issue)
        issue.comment(by="reporter", body="I am on Windows 10, with Python 3.6.4.")
        await self._show("They reply: “I am on Windows 10, with Python 3.6.4.”", issue)

    async def flaky_report(self) -> None:
        self._console.rule("A flaky test is reported")
        title = f"Flaky test on Windows: {stories.FLAKY_TEST}"
        issue = self._repository.open_issue(author="reporter", title=title, body="It passes on a re-run.")
        await self._show("Someone reports a flaky test.", issue)
        issue.comment(by="maintainer", body="/usher flaky")
        await self._show("A maintainer replies “/usher flaky”.", issue)

    async def crash(self) -> None:
        self._console.rule("CI crashes in that test")
        title = "[MXNET-93] Speed up the data loader"
        pr = self._repository.open_pull_request(author="contributor", title=title, fork=True)
        crash = Job("windows", "failure", log=stories.CRASH_LOG)
        run = self._repository.finish_run(pr, jobs=[Job("linux"), crash])
        await self._show("The Windows job of an unrelated pull request dies, with no result line.", pr)
        run.finish([Job("windows")])
        await self._show("The re-run passes.", pr)
        pr.push()
        self._repository.finish_run(
            pr, jobs=[Job("linux", "failure", log=stories.UNKNOWN_FAILURE_LOG), crash]
        )
        await self._show("After the next push it crashes again, and another test fails as well.", pr)

    async def _show(self, event: str, subject: Issue | PullRequest) -> None:
        self._console.print(f"\n[bold cyan]▶ {event}[/]")
        await self._stage.settle()
        labels = Text(" ").join(Text(f" {name} ", "reverse") for name in subject.labels)
        parts: list[RenderableType] = [Text.assemble("Labels: ", labels or Text("none", "dim"))]
        for check in (
            self._repository.check_runs(subject.head_sha) if isinstance(subject, PullRequest) else ()
        ):
            sign, colour = _CHECK_STYLES.get(check.conclusion or "", ("•", "yellow"))
            parts.append(Text.assemble("Check:  ", (f"{sign} {check.name}", colour), f"  {check.title}"))
        for comment in subject.comments:
            if comment.author == self._stage.app.login:
                heading = Text(comment.author + " (edited)" * bool(comment.edits))
                parts.append(
                    Panel(Markdown(comment.body), title=heading, title_align="left", border_style="dim")
                )
        title = Text(f"#{subject.number} {subject.title}", "bold")
        self._console.print(Padding(Panel(Group(*parts), title=title, title_align="left"), (0, 0, 1, 0)))
