"""Turn a template's file into a `Template`."""

import re
from pathlib import PurePosixPath
from typing import Any

from bot.reading.templates.demands import facts_required
from bot.reading.templates.forms import read_fields
from bot.reading.templates.kinds import kind_of_template
from bot.reading.templates.markdown import read_sections
from bot.reading.templates.model import Section, Template, TemplateError
from bot.reading.text import decode
from bot.reading.yaml_text import YamlDocument, YamlError, read_yaml

_LARGEST = 256 * 1024
_MOST_SECTIONS = 200
_FRONT_MATTER_START = re.compile(r"\s*+--- *+\n(?=\s*+(?:#.*\n\s*+)*+[\"']?[\w-]++[\"']? *+:)")
_FRONT_MATTER_END = re.compile(r"(?m)^(?:---|\.\.\.)[ \t]*+$")


def read_template(path: str, content: bytes) -> Template:
    """Read a Markdown template or an issue form. Raises `TemplateError` for a malformed one."""
    if len(content) > _LARGEST:
        raise TemplateError(f"the template is larger than {_LARGEST // 1024} KB")
    text = decode(content)
    if "\0" in text:
        raise TemplateError("this is not a text file", text.count("\n", 0, text.index("\0")) + 1)
    if not _is_form(path, text):
        header, body = _split_front_matter(text)
        return _template(path, header, read_sections(body), body, is_form=False)
    document = _read_mapping(text, "an issue form")
    sections = read_fields(document)
    body = "\n\n".join(f"### {section.heading}\n\n{section.prefilled}" for section in sections)
    return _template(path, document.data, sections, body, is_form=True)


def _is_form(path: str, text: str) -> bool:
    extension = PurePosixPath(path).suffix.lower()
    if extension in (".yml", ".yaml", ".md", ".markdown"):
        return extension in (".yml", ".yaml")
    return bool(re.search(r'(?m)^body *:|^ *+"body" *:', text) and re.search(r'\btype"? *:', text))


def _read_mapping(text: str, what: str) -> YamlDocument:
    try:
        document = read_yaml(text)
    except YamlError as error:
        raise TemplateError(error.message, error.line) from None
    if not isinstance(document.data, dict):
        raise TemplateError(f"{what} must hold keys and values, such as `name: Bug report`", 1)
    return document


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    start = _FRONT_MATTER_START.match(text)
    if not start:
        return {}, text
    end = _FRONT_MATTER_END.search(text, start.end())
    if not end:
        raise TemplateError("the front matter is never closed by a line of `---`", start[0].count("\n"))
    # Blank lines in place of the opening keep the line numbers of errors true.
    header = "\n" * start[0].count("\n") + text[start.end() : end.start()]
    return _read_mapping(header, "the front matter").data, text[end.end() :].lstrip("\n")


def _template(
    path: str, header: dict[str, Any], sections: tuple[Section, ...], body: str, *, is_form: bool
) -> Template:
    if len(sections) > _MOST_SECTIONS:
        raise TemplateError(f"the template has more than {_MOST_SECTIONS} sections")
    stem = PurePosixPath(path).stem
    name = str(header.get("name") or stem).strip()
    given = header.get("labels") or []
    listed = given if isinstance(given, list) else str(given).split(",")
    labels = tuple(filter(None, (str(label or "").strip() for label in listed)))
    about = str(header.get("about") or header.get("description") or "")
    return Template(
        path=path,
        name=name,
        kind=kind_of_template([name, stem, str(header.get("type") or ""), *labels], about, sections),
        labels=labels,
        sections=sections,
        environment=facts_required(sections, is_form=is_form),
        title=str(header.get("title") or ""),
        text=body,
        is_form=is_form,
    )
