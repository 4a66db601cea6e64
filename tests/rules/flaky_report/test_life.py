"""A report's life: sightings, duplicates, the fix, and what comes after."""

import pytest

from tests.rules.flaky_report.scene import DAY, TITLE, Project, failing, passing
from tests.support import said, say

JENKINS = "http://ci.example.org/blue/organizations/jenkins/mxnet/detail/PR-{}/5/pipeline"


@pytest.fixture
def project(stage):
    return Project(stage)


async def fix(project, report):
    project.stage.github.advance_clock(60)
    pr = await project.pull_request(title="Wait for the workers", body=f"Fixes #{report.number}")
    pr.merge()
    await project.stage.settle()
    project.stage.github.advance_clock(60)


async def test_the_whole_loop(stage):
    project = Project(stage, "reopen: true")
    report = await project.report(author="reporter")
    await say(stage, report, "/usher flaky")

    first = await project.pull_request(fork=True)
    run = await project.run(first)
    await project.rerun(run)
    assert run.reruns == [stage.app.login]
    assert "passed" in said(first)
    assert "Seen once" in said(report)
    assert f"/issues/{first.number})" in said(report)

    old = await project.pull_request(fork=True, author="another")
    before_the_fix = project.repository.start_run(old)
    await fix(project, report)
    assert (report.state, "fixed" in said(report)) == ("closed", True)

    before_the_fix.finish([failing()])
    await stage.settle()
    assert before_the_fix.reruns == [stage.app.login]
    assert "rebase to pick up the fix" in said(old)
    await project.rerun(before_the_fix)
    assert "again" not in said(report)

    assert not await project.retries()
    assert "failed again with the fix in place" in said(report)
    assert report.state == "closed"

    await project.run()
    assert report.state == "open"
    assert await project.retries()


async def test_me_too_and_a_duplicate(stage, project):
    original = await project.report("Flaky test: test_gru_bidirectional", author="reporter")
    second = await project.report(
        "Flaky test Python 3: MKLDNN-GPU Win",
        "`test_operator.test_gru_bidirectional` crashes.",
        author="another",
    )
    assert f"may be a duplicate of [#{original.number}]" in said(second)
    assert f"Also reported in [#{second.number}]" in said(original)

    second.edit(by="another", title="Flaky test_gru_bidirectional on Windows")
    for number in (10637, 10640, 10652):
        second.comment(by="passer-by", body=JENKINS.format(number))
    second.comment(by="passer-by", body=f"Same as {JENKINS.format(10637)}")
    await say(stage, second, f"{JENKINS.format(10666)} All of these are on Windows.")
    assert "Seen 4 times" in said(second)
    assert "are on Windows." in said(second)
    assert "ci.example.org" not in said(second)

    await say(stage, second, "/usher flaky")
    second.close(reason="duplicate")
    await stage.settle()

    assert f"A duplicate of [#{original.number}]" in said(second)
    assert "Seen 4 times" in said(original)
    assert "confirmed by `maintainer`" in said(original)
    assert await project.retries("test_operator.py::test_gru_bidirectional")

    await fix(project, original)
    assert not await project.retries("test_operator.py::test_gru_bidirectional")


async def test_a_comment_names_the_original_whatever_the_reason_for_closing(stage, project):
    original = await project.report("Flaky test: test_pool.test_grow", author="reporter")
    second = await project.report()

    second.comment(by="maintainer", body=f"Duplicate of #{original.number}")
    second.close(reason="completed")
    await stage.settle()

    assert "`test_loader.test_workers`: confirmed" in said(original)
    assert "`test_pool.test_grow`: suspected" in said(original)
    assert await project.retries()


async def test_a_strangers_duplicate_confirms_nothing_and_one_with_no_original_is_not_fixed(stage, project):
    await project.report(author="reporter")
    (await project.report(author="another")).close(by="another", reason="duplicate")
    (await project.report("Flaky test: test_pool.test_grow")).close(reason="duplicate")
    await stage.settle()

    assert not await project.retries()
    assert await project.retries("test_pool.py::test_grow")


async def test_sightings_show_what_they_have_in_common_and_a_linked_run_counts_once(stage, project):
    report = await project.report()
    stage.github.advance_clock(-2 * DAY)
    first = await project.run(None, failing(name="windows (3.11)"))
    stage.github.advance_clock(2 * DAY)
    await project.run(await project.pull_request(), failing(name="windows (3.11)"))

    await say(stage, report, f"Here too: {stage.github.web_url}/acme/widgets/actions/runs/{first.id}/job/1")

    assert f"Seen 2 times, first on {first.updated_at:%Y-%m-%d} and last on" in said(report)
    assert "All are on Windows. All are in the job `windows (3.11)`." in said(report)


async def test_a_recurrence_is_told_but_not_reopened_unless_asked(project):
    report = await project.report()
    await fix(project, report)

    await project.run()

    assert "failed again with the fix in place" in said(report)
    assert report.state == "closed"


async def test_a_person_who_closes_it_again_has_the_last_word(stage):
    project = Project(stage, "reopen: true")
    report = await project.report()
    await fix(project, report)
    await project.run()
    assert report.state == "open"

    stage.github.advance_clock(60)
    report.close()
    await stage.settle()

    assert report.state == "closed"


@pytest.mark.parametrize("has_fix", [False, True])
async def test_a_release_branch_has_the_fix_only_if_its_history_does(stage, project, has_fix):
    report = await project.report()
    if not has_fix:
        project.repository.push({"VERSION": "1"}, branch="release/1.x")
    await fix(project, report)
    project.repository.push({"VERSION": "2"}, branch="release/1.x")

    run = await project.run(await project.pull_request(base="release/1.x"))

    assert bool(run.reruns) != has_fix


async def test_a_fix_ends_what_ci_had_proved_until_ci_proves_it_again(stage, project):
    await project.rerun(await project.run())
    report = await project.report(author="reporter")
    await fix(project, report)
    assert not await project.retries()

    await project.run(None, passing())
    await project.rerun(await project.run())

    assert await project.retries()


async def test_after_thirty_quiet_days_closing_is_suggested_and_a_sighting_ends_that(stage, project):
    stage.github.advance_clock(-30 * DAY + 4)
    report = await project.report(TITLE)
    stage.github.advance_clock(30 * DAY - 4)

    assert report.comments[0].edits == 1
    assert "close this as completed" in said(report)
    assert report.state == "open"

    await project.run()
    assert "close this" not in said(report)
