"""What an amendment changes, and what it must leave alone once people have taken part."""

import json
from collections.abc import Iterator
from typing import Any

from explainers.errors import InputError
from studies.design.spec import Design, Display
from studies.flow.frozen import frozen
from studies.models import Study


def differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    """What changed between two designs, as in "steps.rate.title was changed"."""
    if old == new:
        return
    if _is_named_list(old) and _is_named_list(new):
        old, new = ({part["name"]: part for part in parts} for parts in (old, new))
        if [name for name in old if name in new] != [name for name in new if name in old]:
            yield f"{place} were put in another order."
    if not (isinstance(old, dict) and isinstance(new, dict)):
        before, after = (json.dumps(value, ensure_ascii=False) for value in (old, new))
        brief = len(before) + len(after) < 160
        yield f"{place} went from {before} to {after}." if brief else f"{place} was changed."
        return
    for key in sorted(old.keys() | new.keys()):
        inner = f"{place}.{key}" if place else key
        if key in old and key in new:
            yield from differences(old[key], new[key], inner)
        else:
            yield f"{inner} was {'added' if key in new else 'removed'}."


def _is_named_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(p, dict) and "name" in p for p in value)


def require_comparable(study: Study, design: Design) -> None:
    """The analysis pools all versions, so each condition and answer must keep its meaning."""
    taken = set(study.participants.real().values_list("revision", "condition").distinct())
    for revision in {revision for revision, _ in taken}:
        earlier = frozen(revision).design
        _require_same_factors(earlier, design)
        _require_same_ranges(earlier, design)
    for revision, condition in sorted(taken):
        before, after = frozen(revision).design.cells[condition], design.cells[condition]
        for name in Display.model_fields:
            if getattr(before, name) != getattr(after, name):
                what = "classifier" if name == "run" else name.replace("_", " ")
                raise InputError(
                    f'People have taken part in "{before.label}", so its {what} must stay as it '
                    "was. Put it back, and add a level for what is new, or clone the study."
                )


def _require_same_factors(earlier: Design, design: Design) -> None:
    before, after = (
        {factor.name: {level.name for level in factor.levels} for factor in version.factors}
        for version in (earlier, design)
    )
    if before.keys() != after.keys() or any(before[name] - after[name] for name in before):
        raise InputError(
            "People have taken part, so the factors and their levels must keep their names. Give "
            "a condition the weight 0 to stop it, or clone the study."
        )


def _require_same_ranges(earlier: Design, design: Design) -> None:
    """A 5 out of 5 and a 5 out of 7 must never be averaged. Those under way answer later."""
    before, after = _ranges(earlier), _ranges(design)
    if changed := [name for name in after if before.get(name, after[name]) != after[name]]:
        raise InputError(
            f"People have taken part, so {changed[0]} must keep its range of answers. Put it "
            "back, and give what you want to ask now a new name."
        )


def _ranges(design: Design) -> dict[str, tuple[float, float] | None]:
    items = {f'the item "{item.name}"': item.bounds for item in design.items}
    return items | {
        f'the scale "{scale.name}"': item.bounds
        for scale in design.scales
        for item in design.scale_items(scale.name)
    }
