"""Nobody can talk a real failure into being retried, nor undo what a maintainer has settled."""

import pytest

from tests.rules.flaky_report.scene import DAY, TEST, TITLE, Project, failing, passing
from tests.support import said, say


@pytest.fixture
def project(stage):
    return Project(stage)


async def later(stage, action, *arguments, **details):
    stage.github.advance_clock(60)
    action(*arguments, **details)
    await stage.settle()
    stage.github.advance_clock(60)


@pytest.mark.parametrize("trigger", ["issue_comment", "workflow_run", "workflow_dispatch"])
async def test_a_run_that_only_bears_the_default_branchs_name_proves_nothing(stage, project, trigger):
    run = project.repository.finish_run(None, event=trigger, jobs=[failing()])
    await stage.settle()
    await project.rerun(run)

    assert not await project.retries()


async def test_an_author_cannot_call_a_fixed_report_a_duplicate(stage, project):
    report = await project.report(author="reporter")
    await say(stage, report, "/usher flaky")
    await later(stage, report.close)

    fresh = await project.report(author="reporter")
    await say(stage, report, f"Duplicate of #{fresh.number}", by="reporter")

    assert not await project.retries()


async def test_editing_a_closed_report_changes_nothing(stage):
    project = Project(stage, "reopen: true")
    await project.rerun(await project.run())
    report = await project.report(author="reporter")
    await later(stage, report.close)

    await later(stage, report.edit, by="reporter", title="Flaky test: test_auth.test_login")
    await project.run(None, failing("test_auth.py::test_login"))

    assert report.state == "closed"
    assert not await project.retries()


async def test_a_stranger_cannot_declare_a_proved_test_fixed(stage, project):
    await project.rerun(await project.run())
    report = await project.report(author="reporter")

    await later(stage, report.close, by="reporter")

    assert await project.retries()
    assert "fix in place" not in said(report)


async def test_a_duplicate_does_not_bring_back_what_was_withdrawn(stage, project):
    original, second = await project.report(), await project.report()
    await later(stage, second.close, reason="duplicate")
    await later(stage, original.remove_label, "flaky-test")

    await say(stage, second, "Thanks.", by="passer-by")

    assert not await project.retries()


@pytest.mark.parametrize("ending", ["withdrawn", "fixed"])
async def test_ending_one_report_ends_the_other_ones_retries_until_it_is_confirmed_again(
    stage, project, ending
):
    first, second = await project.report(), await project.report()

    await (
        later(stage, first.close)
        if ending == "fixed"
        else later(stage, first.comment, "maintainer", "/usher not-flaky")
    )
    assert not await project.retries()

    await say(stage, second, "/usher flaky")
    assert await project.retries()


@pytest.mark.parametrize("veto", ["never-retry", "not-flaky"])
async def test_a_veto_outlives_its_report(stage, project, veto):
    await project.rerun(await project.run())
    report = await project.report(author="reporter")
    await say(stage, report, f"/usher {veto}")

    await later(stage, report.delete)

    assert not await project.retries()


async def test_a_withdrawal_stands_against_a_failure_that_came_before_it(stage):
    project = Project(stage, "issues_per_day: 3")
    report = await project.report()
    run = await project.run(await project.pull_request(author="maintainer"))

    await later(stage, report.comment, "maintainer", "/usher not-flaky")
    await project.rerun(run)

    assert not await project.retries()
    assert project.own_issues == []


async def test_an_old_label_does_not_cover_an_edit_made_during_a_pause(stage, project):
    stage.github.advance_clock(-DAY)
    with stage.github.webhooks_lost():
        old = project.repository.open_issue(author="reporter", title="Flaky test: test_auth.test_login")
        old.add_label("flaky-test")
        old.close(reason="not_planned")
    stage.github.advance_clock(DAY)
    anywhere = await project.report("Plans")

    await say(stage, anywhere, "/usher pause")
    await later(stage, old.edit, by="reporter", title=TITLE)
    await say(stage, anywhere, "/usher resume")

    assert not await project.retries()


async def test_many_reports_of_one_test_do_not_multiply_the_cost(stage, project):
    for _ in range(8):
        await project.report(author="reporter")
    stage.github.calls.clear()

    await project.run(await project.pull_request())

    assert sum(call.method == "PATCH" and "/issues/" in call.path for call in stage.github.calls) == 3


async def test_the_configuration_confirms_and_can_be_overruled(stage):
    project = Project(stage, retry="known: [test_workers, test_grow]")
    report = await project.report(author="reporter")
    assert "confirmed by `usher.yml`" in said(report)

    await say(stage, report, "/usher never-retry test_grow")

    assert not await project.retries("test_pool.py::test_grow")


async def test_duplicates_bring_their_errors_and_links_along_a_chain(stage, project):
    def log(error):
        return f"```\n{failing(error=error).log}\n```"

    link = "https://ci.example.org/job/widgets/41/"
    first = await project.report(body=log("OSError: port in use"))
    second = await project.report(body=log("TimeoutError: no batch"))
    third = await project.report(body=link, author="reporter")
    for duplicate, original in ((third, second), (second, first)):
        duplicate.comment(by="maintainer", body=f"Duplicate of #{original.number}")
        await later(stage, duplicate.close, reason="duplicate")

    assert "Seen once" in said(first)
    assert await project.retries(TEST, error="OSError: port in use")
    assert await project.retries(TEST, error="TimeoutError: no batch")

    await later(stage, second.reopen)
    assert "Closed as duplicates" not in said(first)


async def test_a_green_scheduled_run_mends_a_broken_test_and_an_old_rerun_does_not_break_it(stage, project):
    report = await project.report()
    runs = []
    for job in (failing(), failing(), failing(), passing()):
        stage.github.advance_clock(60)
        runs.append(project.repository.finish_run(None, event="schedule", jobs=[job]))
        await stage.settle()
    assert "broken" not in said(report)

    await project.rerun(runs[2], failing())
    assert "broken" not in said(report)
