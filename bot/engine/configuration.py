"""Read `usher.yml`. Each rule's own options model judges its part."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic_core import ErrorDetails
from rapidfuzz import fuzz, process

from bot.engine.rulebook import Rulebook
from bot.model.markup import one_line
from bot.model.options import Configuration, Mode, Options
from bot.reading.text import decode
from bot.reading.yaml_text import YamlDocument, YamlError, read_yaml

PATHS = (".github/usher.yml", ".github/usher.yaml")
LARGEST = 256 * 1024
TOO_LARGE = "the file is larger than 256 KB"

_MOST_ERRORS = 20


class ConfigurationError(Exception):
    def __init__(self, errors: Sequence[str], remainder: Configuration | None = None) -> None:
        super().__init__("\n".join(errors))
        self.errors = tuple(errors[:_MOST_ERRORS])
        self.remainder = remainder
        """What the file says apart from its faulty rules, if that much could be read."""


class _File(Options):
    mode: Annotated[Mode, BeforeValidator(lambda text: str(text).lower())] = "enforce"
    rules: dict[str, Any] | list[str] = {}  # noqa: RUF012


def configuration_text(content: bytes) -> str:
    if len(content) > LARGEST:
        raise ConfigurationError([TOO_LARGE])
    return decode(content)


def parse_configuration(text: str, rulebook: Rulebook) -> Configuration:
    try:
        document = read_yaml(text)
    except YamlError as error:
        raise ConfigurationError([one_line(str(error))]) from None
    try:
        file = _File.model_validate(document.data)
    except ValidationError as invalid:
        # One message for `rules`, not one for each shape that it may have.
        first = {error["loc"][:1]: error for error in reversed(invalid.errors())}
        errors = [_describe(error | {"loc": key}, _File, document, ()) for key, error in first.items()]
        raise ConfigurationError(errors[::-1]) from None

    rules, errors = {}, []
    listed = file.rules if isinstance(file.rules, dict) else dict.fromkeys(file.rules)
    for name, options in listed.items():
        path = ("rules", name)
        if name not in rulebook:
            errors.append(_located(f"there is no such rule; {suggestion(name, rulebook)}", path, document))
            continue
        try:
            rules[name] = rulebook[name].options.model_validate(options)
        except ValidationError as invalid:
            errors += [_describe(error, rulebook[name].options, document, path) for error in invalid.errors()]
    if errors:
        unusable = tuple(name for name in listed if name not in rules)
        raise ConfigurationError(errors, Configuration(file.mode, rules, unusable))
    return Configuration(file.mode, rules)


def suggestion(word: str, choices: Iterable[str]) -> str:
    names = sorted(choices)
    if closest := process.extractOne(word.lower(), names, scorer=fuzz.ratio, score_cutoff=65):
        return f"did you mean {closest[0]}?"
    return f"choose from {', '.join(names)}" if names else "there are none"


def _describe(
    error: ErrorDetails, model: type[BaseModel], document: YamlDocument, at: tuple[str, ...]
) -> str:
    location = error["loc"]
    if error["type"] == "extra_forbidden":
        message = (
            f"there is no such option; {suggestion(str(location[-1]), _fields_at(model, location[:-1]))}"
        )
    elif error["type"] == "string_pattern_mismatch":
        message = "should be one word; write several as [a, b]"
    elif error["type"] == "missing":
        message = "this option is required"
    elif error["type"] in ("model_type", "dict_type"):
        message = "expected `name: value` lines here, or {} for none"
    else:
        message = error["msg"].removeprefix("Value error, ").replace("Input should be", "should be")
    return _located(message, (*at, *location), document)


def _fields_at(model: type[BaseModel], location: Sequence[str | int]) -> Iterable[str]:
    for part in location:
        if isinstance(part, str) and part in model.model_fields:
            annotation = model.model_fields[part].annotation
            inner = (each for each in (annotation, *get_args(annotation)) if isinstance(each, type))
            model = next((each for each in inner if issubclass(each, BaseModel)), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _located(message: str, path: Sequence[str | int], document: YamlDocument) -> str:
    line = document.line_of(path)
    parts = [
        f"line {line}" if line else "",
        ".".join(part for part in path if isinstance(part, str)),
        message,
    ]
    return one_line(": ".join(part for part in parts if part), 400)
