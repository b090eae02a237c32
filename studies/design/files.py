"""A design as a YAML file."""

from collections.abc import Mapping
from typing import Any

import yaml
from pydantic import ValidationError

from audit.models import Run
from explainers.errors import InputError
from studies.design.checks import problems_of
from studies.design.errors import DesignError, Place, Problem, described, problems_in
from studies.design.spec import Design
from studies.steps import build_steps

LARGEST_FILE = 500_000
MOST_VALUES = 100_000
# With every alias written out.
MOST_CHARACTERS = 4 * LARGEST_FILE
DEEPEST = 20
NULLS = ("", "~", "null", "Null", "NULL")
LISTS = ("hypotheses", "factors", "conditions", "steps", "scales", "questionnaires")


def parse_design(
    source: str | bytes | Mapping[str, Any], *, runs: Mapping[str, Run] | None = None
) -> Design:
    """A checked design. Where it gives a name for a `run`, that run is taken from `runs`."""
    reader = Reader()
    data = source if isinstance(source, Mapping) else reader.read(source)
    data = _cleaned(data, runs or {})
    problems: list[Problem]
    try:
        design = Design.model_validate(data)
    except ValidationError as error:
        problems = problems_in(error, Design)
    else:
        problems = problems_of(design)
    if problems:
        raise DesignError([described(problem, data, reader.lines) for problem in problems])
    # Settings get their types and defaults, so that a frozen study never depends on a default.
    steps = [
        kind.step.model_copy(update={"settings": kind.settings.model_dump(mode="json")})
        for kind in build_steps(design)
    ]
    return design.model_copy(update={"steps": tuple(steps)})


def dump_design(design: Design) -> str:
    """The study's own settings in full, and of its parts whatever differs from the default."""
    brief = design.model_dump(mode="json", exclude_defaults=True)
    data = design.model_dump(mode="json", exclude=set(LISTS))
    data |= {name: brief[name] for name in LISTS if name in brief}
    for questionnaire in data.get("questionnaires", ()):
        questionnaire["items"] = [
            {"name": item["name"], "kind": "likert"} | item
            for item in questionnaire.get("items", ())
        ]
    return yaml.dump(
        _named_first(data), Dumper=Writer, sort_keys=False, allow_unicode=True, width=100
    )


class Reader:
    """Reads every scalar as text, for the types to convert. YAML itself would turn the option
    `no` into false, and the code 0123 into 83."""

    def __init__(self) -> None:
        self.lines: dict[Place, int] = {}
        self.characters = 0

    def read(self, source: str | bytes) -> dict[str, Any]:
        if len(source) > LARGEST_FILE:
            raise InputError(f"A study file may be {LARGEST_FILE // 1000} kB. Shorten this one.")
        try:
            root = yaml.compose(source, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(
                f"Line {line} is not valid YAML: {error.problem}. Indent with spaces, and put "
                "quotes around text that has : ? , or braces."
            ) from None
        except yaml.YAMLError:
            raise InputError("The study file is not plain text. Save it as UTF-8.") from None
        except RecursionError:
            raise InputError("The study file is nested too deeply. Flatten it.") from None
        if not isinstance(root, yaml.MappingNode):
            raise InputError(
                "This is no study file. One begins with slug: and title:, as "
                "evenhand study dump shows."
            )
        return self._value(root, ())

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self.lines.setdefault(place, node.start_mark.line + 1)
        self.characters += len(node.value)
        too_long = len(self.lines) > MOST_VALUES or self.characters > MOST_CHARACTERS
        if too_long or len(place) > DEEPEST:
            raise InputError("The study file is too large or too deep. Look for a looping alias.")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(entry, (*place, n)) for n, entry in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        return None if not getattr(node, "style", "") and node.value in NULLS else node.value

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        values: dict[str, Any] = {}
        for key, entry in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"Line {line}: put quotes around text that begins with a brace.")
            if key.value in values:
                raise InputError(f'Line {line}: "{key.value}" is given twice here. Keep one.')
            self.lines[(*place, key.value)] = line
            values[key.value] = self._value(entry, (*place, key.value))
        if isinstance(values.get("<<"), dict):
            merged = values.pop("<<")
        return merged | values


class Writer(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _cleaned(data: Any, runs: Mapping[str, Run], key: object = "") -> Any:
    """Drops empty settings and the NUL that PostgreSQL refuses, and looks up named runs."""
    if isinstance(data, Mapping):
        return {
            _cleaned(name, runs): _cleaned(value, runs, name)
            for name, value in data.items()
            if value is not None
        }
    if isinstance(data, list | tuple):
        return [_cleaned(entry, runs) for entry in data]
    if not isinstance(data, str):
        return data
    return runs[data].pk if key == "run" and data in runs else data.replace("\0", "")


def _named_first(data: Any) -> Any:
    if isinstance(data, list):
        return [_named_first(entry) for entry in data]
    if not isinstance(data, dict):
        return data
    keys = sorted(data, key=lambda key: (key != "name", key != "label" or "value" in data))
    return {key: _named_first(data[key]) for key in keys}
