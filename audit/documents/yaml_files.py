"""The one reader of YAML, for schema and study files.

Every scalar stays text, for the settings' types to convert. YAML itself would turn the option `no`
into false, and the code 0123 into 83.
"""

from dataclasses import dataclass, field
from typing import Any

import yaml

from audit.documents.problems import Place
from explainers.characters import storable
from explainers.errors import InputError

LARGEST_FILE = 500_000
# These three count an alias each time that it is used. The second is a multiple of the file's size.
MOST_VALUES, MOST_EXPANSION, DEEPEST = 100_000, 4, 20
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True)
class Document:
    data: dict[str, Any]
    lines: dict[Place, int]


def read_yaml(
    source: str | bytes, what: str, example: str, largest: int = LARGEST_FILE
) -> Document:
    """For messages, `what` is a noun such as "study file", and `example` one of its settings."""
    if len(source) > largest:
        raise InputError(f"A {what} may be {largest // 1000:,} kB. Shorten this one.")
    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"Line {line} is not valid YAML: {error.problem}. Indent with spaces, and put quotes "
            "around text that has : ? , or braces."
        ) from None
    except (yaml.YAMLError, ValueError):
        raise InputError(f"The {what} is not plain text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"The {what} is nested too deeply. Flatten it.") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f'This is no {what}. One holds settings, such as "{example}".')
    walk = _Walk(what, MOST_EXPANSION * max(len(source), LARGEST_FILE))
    return Document(walk.value(root, ()), walk.lines)


@dataclass
class _Walk:
    what: str
    most_characters: int
    lines: dict[Place, int] = field(default_factory=dict)
    characters: int = 0

    def value(self, node: yaml.Node, place: Place) -> Any:
        self.lines.setdefault(place, node.start_mark.line + 1)
        self.characters += len(node.value)
        too_long = len(self.lines) > MOST_VALUES or self.characters > self.most_characters
        if too_long or len(place) > DEEPEST:
            raise InputError(f"The {self.what} is too large or too deep. Look for a looping alias.")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(entry, (*place, n)) for n, entry in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        is_null = not getattr(node, "style", "") and node.value in _NULLS
        return None if is_null else storable(node.value)

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, entry in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"Line {line}: put quotes around text that begins with a brace.")
            name = storable(key.value)
            if name in values:
                raise InputError(f'Line {line}: "{name}" is given twice here. Keep one.')
            self.lines[(*place, name)] = line
            values[name] = self.value(entry, (*place, name))
        bases = values.get("<<")
        bases = bases if isinstance(bases, list) else [bases]
        if all(isinstance(base, dict) for base in bases):
            del values["<<"]
            for base in bases:
                values = base | values
        return values
