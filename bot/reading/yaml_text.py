"""Read untrusted YAML into plain data, and remember each key's line.

Every scalar but null stays text, so `3.10` is not 3.1 and `no` is not false: the model that
receives a value decides its type.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

Path = tuple[str | int, ...]

_MOST_VALUES = 50_000
_DEEPEST = 50
_NEEDS_QUOTES = re.compile(r""": +(?:[>|]\S*[^-+\d\s]|[>|]\S*\.|[@`%*]|[^\s'"{\[][^#]*: )""")
_LAYOUT = re.compile(r"^[ \u00a0-]*(?:\w+:[ \u00a0]*)?", re.MULTILINE)


class YamlError(ValueError):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(f"line {line}: {message}" if line else message)
        self.message = message
        self.line = line


@dataclass
class YamlDocument:
    data: Any = None
    lines: dict[Path, int] = field(default_factory=dict)

    def line_of(self, path: Sequence[str | int]) -> int | None:
        """The line of a path, or of its nearest ancestor that the file has."""
        ancestors = (tuple(path[:length]) for length in range(len(path), 0, -1))
        return next((self.lines[each] for each in ancestors if each in self.lines), None)


def read_yaml(text: str) -> YamlDocument:
    # Copying from a web page turns the spaces of the layout into no-break spaces.
    text = _LAYOUT.sub(lambda layout: layout[0].replace("\u00a0", " "), text)
    try:
        root = YAML(typ="safe", pure=True).compose(text)
    except MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except YAMLError as error:
        raise YamlError(str(error).splitlines()[0]) from None
    except RecursionError:
        raise YamlError("the values are nested too deeply") from None
    document = YamlDocument()
    if root is not None:
        document.data = _Builder(document.lines).build(root, ())
    return document


def _syntax_error(error: MarkedYAMLError, text: str) -> YamlError:
    index = error.problem_mark.line if error.problem_mark else 0
    line = next(iter(text.split("\n")[index:]), "")
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent or "'\\t'" in str(error.problem):
        return YamlError("YAML allows no tab here; use spaces", index + 1)
    advice = "; put the value in quotes" if _NEEDS_QUOTES.search(line) else ""
    return YamlError(f"not valid YAML: {error.problem}{advice}", index + 1)


class _Builder:
    def __init__(self, lines: dict[Path, int]) -> None:
        self._lines = lines
        self._values = 0

    def build(self, node: Node, path: Path) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES:
            raise YamlError(f"the file, with its aliases expanded, holds over {_MOST_VALUES:,} values")
        if len(path) > _DEEPEST:
            raise YamlError("the values are nested too deeply, or an alias holds itself", _line(node))
        if str(node.tag).startswith("!"):
            raise YamlError("YAML takes a value that starts with ! for a tag; put it in quotes", _line(node))
        if isinstance(node, ScalarNode):
            return None if str(node.tag).endswith(":null") else node.value
        if isinstance(node, MappingNode):
            return self._mapping(node, path)
        self._lines.update({(*path, index): _line(item) for index, item in enumerate(node.value)})
        return [self.build(item, (*path, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: MappingNode, path: Path) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise YamlError("a key must be plain text", _line(key))
            if key.value in own:
                raise YamlError(f"the key {key.value!r} appears twice", _line(key))
            self._lines[*path, key.value] = _line(key)
            built = self.build(value, (*path, key.value))
            if not str(key.tag).endswith(":merge"):
                own[key.value] = built
                continue
            for source in built if isinstance(built, list) else [built]:
                if not isinstance(source, dict):
                    raise YamlError("`<<` takes a mapping, or a list of them", _line(key))
                merged = source | merged
        return merged | own


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1
