"""Telling answered sections from empty ones."""

import pytest

from bot.reading.templates import read_template, unfilled

HINT = "Say what you did, in as much detail as you can remember."
TEMPLATE = read_template(
    "bug.md",
    f"## Summary\n\n## Steps to reproduce\n{HINT}\n1. Open '...'\n- OS: [e.g. iOS]\n\n## Logs\n".encode(),
)
FORM = read_template(
    "bug.yml",
    b"""
body:
  - {type: textarea, attributes: {label: Output, render: shell, value: "# paste here"}}
  - {type: dropdown, attributes: {label: Area, options: [Core, Web]}}
  - {type: dropdown, attributes: {label: Proxy, options: [None, Squid]}}
  - {type: checkboxes, attributes: {label: Terms, options: [{label: I searched}]}}
""",
)


def empty(body, template=TEMPLATE):
    return [section.heading for section in unfilled(template, body)]


@pytest.mark.parametrize(
    "answer",
    [
        "",
        HINT,
        "Say what you did, in as much detail as you remember.",
        HINT.replace("as much ", "as much\n"),
        "<!-- anything\n## Logs\n-->",
        "1. Open '...'\n2.\n3.",
        "- OS: [e.g. iOS]\n- Browser:",
        "_No response_",
        "…",
        "TODO",
        "```shell\n\n```",
        "<details><summary>Click</summary>\n\n</details>",
        "- [ ] I have steps",
        "(Please describe the steps here.)",
        "├── src\n└── tests",
        "\n## Additional context\nNothing more.",
    ],
)
def test_no_answer(answer):
    assert empty(f"## Summary\nIt hangs.\n## Steps to reproduce\n{answer}\n## Logs\nnone") == [
        "Steps to reproduce"
    ]


@pytest.mark.parametrize(
    "answer",
    [
        "N/A",
        f"{HINT}\nI clicked.",
        f"{HINT} I clicked.",
        "1. Open 'Settings'",
        "- OS: [e.g. iOS] Fedora",
        "- OS: [e.g. Fedora]",
        "![](https://example.org/a.png)",
        "https://example.org/case",
        "```\n# Logs\n```",
        "```\nnever closed",
        "<!-- never closed\nI clicked.",
        "### First\nI clicked.",
        "**Click twice**",
        "- [x] I have steps",
        "点击",
    ],
)
def test_an_answer(answer):
    assert empty(f"## Summary\nIt hangs.\n## Steps to reproduce\n{answer}\n## Logs\nnone") == []


@pytest.mark.parametrize(
    "heading",
    [
        "#### Steps to reproduce\n",
        "**Steps To Reproduce:**\n",
        "## 2. Steps to reproduce 🐛\n",
        "##Steps to reproduce\n",
        "Steps to reproduce\n---\n",
        "Steps to reproduce\n",
        "Steps to reproduce: ",
        "## Steps to reproduce: ",
        "## Step to reproduse\n",
        "## How can we reproduce it?\n",
        "<h2>Steps to reproduce</h2>\n",
    ],
)
def test_a_changed_heading_still_matches(heading):
    assert empty(f"## Summary\n\n{heading}I clicked.\n## Logs") == ["Summary", "Logs"]


def test_lost_line_breaks():
    assert empty(f"## Summary It hangs. ## Steps to reproduce {HINT} ## Logs none") == ["Steps to reproduce"]


def test_a_stray_fence_hides_no_heading():
    assert empty("## Summary\n```\nhang\n## Steps to reproduce\nClick\n## Logs\n```\nlog\n```") == []


def test_text_above_the_headings_is_the_deleted_description():
    assert empty("It hangs.\n## Logs\nlog") == ["Steps to reproduce"]


def test_a_subsection_answers_its_parent():
    template = read_template("a.md", b"## Bug\n### Now\n### Wanted\n## Notes")

    assert empty("## Bug\n### Now\nRed\n### Wanted\n## Notes", template) == ["Wanted", "Notes"]


def test_an_untouched_form():
    body = "### Output\n\n```shell\n# paste here\n```\n\n### Area\n\nNone\n\n### Proxy\n\n_No response_\n\n"
    body += "### Since removed\n\nYes\n\n### Terms\n\n- [ ] I searched"

    assert empty(body, FORM) == ["Output", "Area", "Proxy", "Terms"]


def test_a_completed_form():
    body = "### Output\n\n```shell\n### Area\n```\n\n### Area\n\nWeb\n\n### Proxy\n\nNone\n\n"
    body += "### Terms\n\n- [X] I searched"

    assert empty(body.replace("\n", "\r\n"), FORM) == []
