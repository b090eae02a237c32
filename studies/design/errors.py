"""Faults in a design, each with its place and its remedy."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from explainers.errors import InputError

Place = tuple[str | int, ...]
Problem = tuple[Place, str]

MOST_LISTED = 20
NAME_RULE = "Use lower-case letters, digits and _, and begin with a letter."
SHAPES = {
    "tuple_type": "This must be a list. Begin each entry with a dash, or write [a, b].",
    "dict_type": "This must be a list of settings. Write each as name: value.",
    "model_type": "This must be a list of settings. Write each as name: value.",
    "string_type": "This must be text. Put it in quotes if it has a colon or braces.",
    "missing": "This is missing. Add it.",
}


class DesignError(InputError):
    def __init__(self, problems: Sequence[str]) -> None:
        self.problems = list(problems)
        lines = self.problems[:MOST_LISTED]
        if more := len(problems) - len(lines):
            lines.append(f"There are {more} more.")
        super().__init__("\n".join(lines))


def unknown(name: object, known: Iterable[str]) -> str:
    known = list(known)
    if close := get_close_matches(str(name), known, n=1, cutoff=0.75):
        return f'"{name}" is unknown. Did you mean "{close[0]}"?'
    remedy = f"Choose from {', '.join(known)}." if known else "Remove it, or define it first."
    return f'"{name}" is unknown. {remedy}'


def problems_in(error: ValidationError, model: type[BaseModel], at: Place = ()) -> list[Problem]:
    found: dict[Place, str] = {}
    for fault in error.errors():
        # Pydantic adds the member of a union to the place, and reports each member.
        place = tuple(key for key in fault["loc"] if not _is_type_name(key))
        found.setdefault((*at, *place), _reworded(fault, model, place))
    # A list whose only entry is faulty is reported as too short as well.
    return [
        (place, message)
        for place, message in found.items()
        if not any(other != place and other[: len(place)] == place for other in found)
    ]


def described(problem: Problem, data: Any, lines: Mapping[Place, int]) -> str:
    """As in: line 12, steps[2].kind (in "rate"): ..."""
    place, message = problem
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)[1:]
    line, name = None, None
    for depth, key in enumerate(place, 1):
        line = lines.get(place[:depth], line)
        try:
            data = data[key]
        except (LookupError, TypeError):
            break
        name = data.get("name", name) if isinstance(data, dict) else name
    start = f"Line {line}, " if line else ""
    return start + (path or "The study") + (f' (in "{name}")' if name else "") + f": {message}"


def _is_type_name(key: str | int) -> bool:
    return isinstance(key, str) and (key == "constrained-str" or key.startswith(("literal[", "[")))


def _reworded(fault: Any, model: type[BaseModel], place: Place) -> str:
    kind, given = fault["type"], fault["input"]
    if kind == "extra_forbidden":
        return unknown(place[-1], _model_at(model, place[:-1]).model_fields)
    if kind == "literal_error":
        return f'"{given}" is unknown. Choose {fault["ctx"]["expected"]}.'.replace("'", '"')
    if kind == "value_error":
        return str(fault["ctx"]["error"])
    if kind == "string_pattern_mismatch":
        return f'"{given}" cannot be used here. {_pattern_rule(place)}'
    if kind in SHAPES:
        return SHAPES[kind]
    shown = f', not "{given}"' if isinstance(given, str | int | float) and given != "" else ""
    return f"{fault['msg'].split(', ')[0]}{shown[:60]}.".replace("Input should", "This must")


def _pattern_rule(place: Place) -> str:
    last = str(place[-1])
    if last == "value":
        return "An option's value has no |, and no space at either end."
    if last == "slug" or last.startswith("code_"):
        return f"Use {'lower-case ' if last == 'slug' else ''}letters, digits, - and _."
    return NAME_RULE


def _model_at(model: Any, place: Place) -> type[BaseModel]:
    for key in place:
        model = get_args(model)[0] if isinstance(key, int) else model.model_fields[key].annotation
    return model
