"""Read the fields of an issue form."""

from typing import Any

from bot.reading.templates.demands import facts_named
from bot.reading.templates.markdown import readable_hint
from bot.reading.templates.model import Section, TemplateError
from bot.reading.templates.topics import topic_of
from bot.reading.yaml_text import YamlDocument


def read_fields(document: YamlDocument) -> tuple[Section, ...]:
    body = document.data.get("body")
    if not isinstance(body, list) or not body:
        raise TemplateError("an issue form needs `body`, a list of fields", document.line_of(["body"]) or 1)
    sections = (_section(field, document.line_of(["body", index])) for index, field in enumerate(body))
    return tuple(filter(None, sections))


def _section(field: Any, line: int | None) -> Section | None:
    if not isinstance(field, dict) or not isinstance(field.get("type"), str):
        raise TemplateError("each field of `body` needs a `type`", line)
    attributes = _mapping(field, "attributes", line)
    heading = " ".join(_text(attributes, "label").replace("`", "").split())
    if not heading and field["type"] in ("input", "textarea", "dropdown"):
        raise TemplateError(f"this `{field['type']}` field needs `attributes.label`", line)
    if not heading or field["type"] == "markdown":
        return None
    options = attributes.get("options") or []
    if not isinstance(options, list):
        raise TemplateError("`options` must be a list", line)
    boxes = [option for option in options if isinstance(option, dict)]
    description, prefilled = _text(attributes, "description"), _text(attributes, "value")
    topic = topic_of(heading)
    questions = "\n".join([description, prefilled, _text(attributes, "placeholder")])
    return Section(
        heading=heading,
        required=any(map(_is_required, [_mapping(field, "validations", line), *boxes])),
        hint=readable_hint(f"{description}\n\n{prefilled}"),
        asks=facts_named(heading, questions) if topic == "environment" else (),
        topic=topic,
        prefilled=prefilled,
        choices=tuple(
            _text(each, "label") if isinstance(each, dict) else str(each or "") for each in options
        ),
    )


def _mapping(field: dict[str, Any], key: str, line: int | None) -> dict[str, Any]:
    value = field.get(key) or {}
    if not isinstance(value, dict):
        raise TemplateError(f"`{key}` must hold keys and values", line)
    return value


def _text(mapping: dict[str, Any], key: str) -> str:
    value = mapping.get(key)
    return value if isinstance(value, str) else ""


def _is_required(mapping: dict[str, Any]) -> bool:
    return _text(mapping, "required").strip().lower() in ("true", "yes", "on")
