import pytest

from tests.support import calls, check, open_pull_request, said

CONFIGURATION = """\
rules:
  jira_link:
    site: https://issues.example.org/jira/browse/MXNET
    projects: [MXNET, GEAR]
    exempt:
      authors: ["@Release-Manager"]
      paths: ["docs/", "*.md", "!docs/conf.py"]
      title_prefixes: ["MINOR:", "HOTFIX"]
"""


@pytest.fixture
def repository(stage):
    return stage.repository(CONFIGURATION, {"src/old.py": "the same text"})


@pytest.mark.parametrize(
    ("details", "reason"),
    [
        ({"title": "GEAR-7: Add a layer"}, "[GEAR-7](https://issues.example.org/jira/browse/GEAR-7)"),
        ({"title": "[MXNET-82] [WIP] Add a layer"}, "MXNET-82"),
        ({"author": "dependabot[bot]"}, "from a bot"),
        ({"author": "release-manager"}, "from `release-manager`"),
        ({"draft": True}, "draft"),
        ({"labels": ["No-Jira"]}, "`no-jira` label"),
        ({"title": "minor: fix a typo"}, "`MINOR:`"),
        ({"files": ["docs/a.rst", "src/README.md"]}, "for these files"),
    ],
)
async def test_in_order_or_exempt_is_green_and_silent(stage, repository, details, reason):
    pr = await open_pull_request(stage, repository, **details)

    assert check(repository, pr.head_sha).conclusion == "success"
    assert reason in check(repository, pr.head_sha).summary
    assert len(calls(stage, writes_only=True)) == 1


@pytest.mark.parametrize(
    "details",
    [
        {"title": "Read UTF-8 and SHA-256"},
        {"title": "[MXNET-XXXX] Add a layer"},
        {"title": "[OTHER-1] Add a layer"},
        {"title": "Hotfixes for the loader"},
        {"title": "Add a layer", "body": "MXNET-5"},
        {"files": ["docs/a.rst", "docs/conf.py"]},
        {"files": {"src/old.py": None, "docs/old.py": "the same text"}},
    ],
)
async def test_what_only_looks_exempt_is_asked(stage, repository, details):
    pr = await open_pull_request(stage, repository, **details)

    assert check(repository, pr.head_sha).conclusion == "failure"


async def test_a_near_miss_gets_the_title_to_paste(stage, repository):
    pr = await open_pull_request(stage, repository, "[mxnet 86] Add a layer")

    assert "`[MXNET-86] Add a layer`" in said(pr)


async def test_a_draft_is_asked_once_it_is_ready_and_a_label_frees_it(stage, repository):
    pr = await open_pull_request(stage, repository, draft=True)
    pr.mark_ready()
    await stage.settle()
    assert pr.labels == ["needs-jira"]

    pr.add_label("no-jira")
    await stage.settle()
    assert pr.labels == ["no-jira"]
    assert check(repository, pr.head_sha).conclusion == "success"


async def test_bots_and_drafts_can_be_asked_too(stage):
    repository = stage.repository(
        "rules: {jira_link: {projects: [MXNET], exempt: {bots: false, drafts: false}}}"
    )

    pr = await open_pull_request(stage, repository, author="dependabot[bot]", draft=True)

    assert pr.labels == ["needs-jira"]
    assert "draft" not in said(pr)


async def test_a_hostile_title_stays_text(stage, repository):
    pr = await open_pull_request(stage, repository, "`` @everyone <img src=x> [a](https://example.org)")

    assert "``` [MXNET-123] `` @everyone <img src=x> [a](https://example.org) ```" in said(pr)
