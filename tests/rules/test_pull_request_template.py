import pytest

from tests.support import check, open_pull_request, said

TEMPLATE = """\
## What changed (Required)
<!-- A sentence or two. -->

## Notes

- [ ] I have signed the agreement (Required)
- [ ] I have added tests
"""


@pytest.mark.parametrize("path", [".github/PULL_REQUEST_TEMPLATE.md", "docs/PULL_REQUEST_TEMPLATE/fix.md"])
async def test_what_the_template_marks_is_required_on_the_check_run(stage, path):
    repository = stage.repository("rules: [pull_request_template]", {path: TEMPLATE})
    pr = await open_pull_request(stage, repository, body=TEMPLATE)

    assert check(repository, pr.head_sha).conclusion == "failure"
    assert "answer “What changed”" in check(repository, pr.head_sha).summary
    assert "tick “I have signed the agreement" in said(pr)
    assert "Notes" not in said(pr) and "added tests" not in said(pr)

    done = TEMPLATE.replace("-->", "-->\nThe loader waits for its workers.").replace("[ ]", "[x]", 1)
    pr.edit(by="contributor", body=done)
    await stage.settle()
    assert check(repository, pr.head_sha).conclusion == "success"


async def test_the_configurations_lists_replace_the_templates_marks(stage):
    configuration = "rules: {pull_request_template: {sections: [], checkboxes: added tests}}"
    repository = stage.repository(configuration, {"pull_request_template.md": TEMPLATE})

    pr = await open_pull_request(stage, repository, body=TEMPLATE)

    assert "added tests" in said(pr)
    assert "What changed" not in said(pr) and "agreement" not in said(pr)


@pytest.mark.parametrize("details", [{"draft": True}, {"author": "dependabot[bot]"}])
async def test_drafts_and_bots_are_not_asked(stage, details):
    repository = stage.repository("rules: [pull_request_template]", {"pull_request_template.md": TEMPLATE})

    pr = await open_pull_request(stage, repository, **details)

    assert check(repository, pr.head_sha).conclusion == "success"


async def test_a_pushed_template_applies_at_once(stage):
    repository = stage.repository("rules: [pull_request_template]")
    assert said(await open_pull_request(stage, repository)) is None

    repository.push({".github/pull_request_template.md": TEMPLATE})

    assert "not complete" in said(await open_pull_request(stage, repository, body=TEMPLATE))


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("{checkboxes: [signed the CLA]}", {}),
        ("{sections: []}", {"pull_request_template.md": TEMPLATE}),
        ("{}", {"pull_request_template.md": "- [ ] I ran `make` as [told](https://example.org) (Required)"}),
    ],
)
async def test_pasting_the_line_of_an_absent_box_clears_the_request(stage, options, files):
    repository = stage.repository(f"rules: {{pull_request_template: {options}}}", files)
    pr = await open_pull_request(stage, repository, body="Fixes a crash.")
    assert check(repository, pr.head_sha).conclusion == "failure"

    line = said(pr).split("```")[1]
    pr.edit(by="contributor", body=f"Fixes a crash.{line}")
    await stage.settle()

    assert check(repository, pr.head_sha).conclusion == "success"


async def test_a_phrase_that_the_template_lacks_is_for_the_maintainers(stage):
    configuration = "rules: {pull_request_template: {sections: [], checkboxes: [signed the CLA]}}"
    repository = stage.repository(configuration, {"pull_request_template.md": TEMPLATE})

    pr = await open_pull_request(stage, repository, body=TEMPLATE)

    assert check(repository, pr.head_sha).conclusion == "success"
    assert "“signed the CLA”, but the template has no such box" in check(repository, pr.head_sha).summary
    assert said(pr) is None


async def test_an_older_pull_request_stays_green_when_the_template_grows(stage):
    repository = stage.repository("rules: [pull_request_template]", {"pull_request_template.md": TEMPLATE})
    done = TEMPLATE.replace("-->", "-->\nThe loader waits.").replace("[ ]", "[x]", 1)
    pr = await open_pull_request(stage, repository, body=done)

    repository.push({"pull_request_template.md": f"{TEMPLATE}- [ ] I ran the linter (Required)\n"})
    pr.edit(by="contributor", title="Wait for the workers")
    await stage.settle()

    assert check(repository, pr.head_sha).conclusion == "success"


async def test_a_required_box_cannot_be_deleted_but_one_added_since_is_not_demanded(stage):
    repository = stage.repository("rules: [pull_request_template]", {"pull_request_template.md": TEMPLATE})
    done = TEMPLATE.replace("-->", "-->\nThe loader waits for its workers.").replace("[ ]", "[x]", 1)
    complete = await open_pull_request(stage, repository, body=done)
    deleted = await open_pull_request(stage, repository, body=done.replace("- [x] I have signed", "I like"))
    assert check(repository, deleted.head_sha).conclusion == "failure"

    repository.push(
        {"pull_request_template.md": TEMPLATE + "- [ ] I have updated the changelog (Required)\n"}
    )
    complete.edit(by="contributor", title="Another title")
    await stage.settle()

    assert check(repository, complete.head_sha).conclusion == "success"


async def test_a_push_frees_what_the_old_template_blocked_and_reports_a_malformed_one(stage):
    repository = stage.repository("rules: [pull_request_template]", {"pull_request_template.md": TEMPLATE})
    pr = await open_pull_request(stage, repository, body=TEMPLATE)

    sha = repository.push({"pull_request_template.md": "---\nname: [unclosed\n---\n## Notes"})
    await stage.settle()

    assert check(repository, pr.head_sha).conclusion == "success"
    assert "`pull_request_template.md` cannot be read" in check(repository, sha).summary
