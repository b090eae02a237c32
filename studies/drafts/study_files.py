"""A design as a YAML file."""

from collections.abc import Mapping
from typing import Any

import yaml
from pydantic import ValidationError

from audit.documents.problems import Problem, described
from audit.documents.yaml_files import Document, read_yaml
from audit.models import Run
from explainers.characters import storable
from studies.checks.consistency import problems_of
from studies.design.errors import DesignError, problems_in
from studies.design.spec import Design, Level
from studies.steps import KINDS, with_all_settings

LISTS = (
    "hypotheses",
    "factors",
    "conditions",
    "steps",
    "scales",
    "questionnaires",
    "material",
    "pictures",
)
LINE_WIDTH = 100
# It holds the study's images.
LARGEST_STUDY_FILE = 10_000_000


def read_study(source: str | bytes) -> Document:
    return read_yaml(source, "study file", "slug: hiring", LARGEST_STUDY_FILE)


def parse_design(
    source: str | bytes | Mapping[str, Any], *, runs: Mapping[str, Run] | None = None
) -> Design:
    """A checked design. Where it gives a name for a `run`, that run is taken from `runs`."""
    document = Document(dict(source), {}) if isinstance(source, Mapping) else read_study(source)
    data = _cleaned(document.data, runs or {})
    problems: list[Problem]
    try:
        design = Design.model_validate(data)
    except ValidationError as error:
        problems = problems_in(error, Design)
    else:
        problems = problems_of(design)
    if problems:
        raise DesignError([described(problem, data, document.lines) for problem in problems])
    factors = [
        factor.model_copy(update={"levels": tuple(_typed(design, lv) for lv in factor.levels)})
        for factor in design.factors
    ]
    return with_all_settings(design).model_copy(update={"factors": tuple(factors)})


def _typed(design: Design, level: Level) -> Level:
    typed = {}
    for step in design.steps:
        if own := level.settings.get(step.name):
            settings = KINDS[step.kind].Settings.model_validate(step.settings | own)
            typed[step.name] = settings.model_dump(mode="json", include=set(own))
    return level.model_copy(update={"settings": typed})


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
        _named_first(data), Dumper=Writer, sort_keys=False, allow_unicode=True, width=LINE_WIDTH
    )


class Writer(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _cleaned(data: Any, runs: Mapping[str, Run], key: object = "") -> Any:
    """Drops empty settings and what cannot be stored, and looks up named runs."""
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
    return runs[data].pk if key == "run" and data in runs else storable(data)


def _named_first(data: Any) -> Any:
    if isinstance(data, list):
        return [_named_first(entry) for entry in data]
    if not isinstance(data, dict):
        return data
    # An option has no name, and its label stays behind its value.
    leading = ("name",) if "value" in data else ("name", "label")
    keys = [key for key in leading if key in data] + [key for key in data if key not in leading]
    return {key: _named_first(data[key]) for key in keys}
