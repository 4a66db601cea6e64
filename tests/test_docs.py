"""The manual names all that there is, and its examples work."""

import re

import pytest
from pydantic import BaseModel

from bot.engine.configuration import parse_configuration
from bot.engine.rulebook import BUILT_IN_COMMANDS, find_rules
from bot.settings import Settings
from tests.support import ROOT, add_rule, open_pull_request, said, say

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", read(name), re.DOTALL)


def option_names(model, prefix=""):
    for name, field in model.model_fields.items():
        is_group = isinstance(field.default, BaseModel)
        yield from option_names(field.annotation, f"{name}.") if is_group else [prefix + name]


@pytest.mark.parametrize("rule", find_rules().values(), ids=lambda rule: rule.name)
def test_each_option_has_its_row(rule):
    section = read("docs/configuration.md").split(f"## `{rule.name}`")[1].split("\n## ")[0]

    assert re.findall(r"^\| `([\w.]+)` \|", section, re.MULTILINE) == list(option_names(rule.options))


def test_each_command_and_setting_is_described():
    commands = [*BUILT_IN_COMMANDS, *(each.name for rule in find_rules().values() for each in rule.commands)]
    settings = [f"USHER_{name.upper()}" for name in Settings.model_fields if name != "port"]

    assert [name for name in commands if f"`/usher {name}" not in read("docs/commands.md")] == []
    assert [name for name in settings if f"`{name}`" not in read("docs/running.md")] == []


@pytest.mark.parametrize("name", ["README.md", "docs/configuration.md"])
def test_the_sample_configurations_are_valid(name):
    samples = [parse_configuration(sample, find_rules()) for sample in blocks(name, "yaml")]

    assert samples
    assert all(sample.rules for sample in samples)


async def test_the_sample_rule_works(stage, monkeypatch):
    await add_rule(stage, monkeypatch, "short_title", blocks("docs/writing-rules.md", "python")[0])
    pr = await open_pull_request(stage, stage.repository("rules: {short_title: {longest: 5}}"), "Add a layer")
    await say(stage, pr, "/usher length")

    assert "Leave out `layer`." in said(pr)
    assert "11 of 5." in said(pr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+)", page.read_text(encoding="utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []
