"""The base of every rule's options, and the configuration that holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_origin

from pydantic import BaseModel, ConfigDict, StringConstraints, model_validator

Mode = Literal["observe", "advise", "enforce"]

LabelName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50)]


class Options(BaseModel):
    """A rule's part of `usher.yml`. An empty value means the default; one value can stand for a list."""

    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _read_as_written(cls, data: Any) -> Any:
        if data is None:
            return {}
        if not isinstance(data, dict):
            return data
        return {
            name: [value] if isinstance(value, str) and cls._takes_list(name) else value
            for name, value in data.items()
            if value is not None or name not in cls.model_fields
        }

    @classmethod
    def _takes_list(cls, name: str) -> bool:
        annotation = cls.model_fields[name].annotation if name in cls.model_fields else None
        choices = (annotation, *getattr(annotation, "__args__", ()))
        return any(get_origin(choice) is list for choice in choices)


@dataclass(frozen=True)
class Configuration:
    mode: Mode
    rules: Mapping[str, Options]
    unusable: tuple[str, ...] = ()
    """Rules that are listed, but unknown or wrongly configured."""
    modes: Mapping[str, Mode] = field(default_factory=dict)
    """Of the rules that have one of their own."""

    def mode_of(self, rule: str) -> Mode:
        return self.modes.get(rule, self.mode)
