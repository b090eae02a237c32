"""What a design measures: the scores that can be tested, shifted in a rehearsal, and exported."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from studies.design.items import NUMERIC, POINTED, Item
from studies.design.parts import matches
from studies.design.spec import Design
from studies.steps import build_steps

ACTUAL_UNDERSTANDING = "actual_understanding"


@dataclass(frozen=True)
class Outcome:
    """A person's mean over these items, each item first averaged over its trials."""

    name: str
    label: str
    items: tuple[Item, ...]
    # The conditions in which any of the items is asked.
    conditions: frozenset[str]
    # Whether it counts right answers, rather than the numbers given.
    scored: bool = False
    # Whether reversed items are turned first.
    is_scale: bool = False

    @property
    def bounds(self) -> tuple[float, float] | None:
        if self.scored:
            return 0, 1
        ranges = {item.bounds for item in self.items}
        return ranges.pop() if len(ranges) == 1 else None


def items_of(design: Design) -> dict[str, Item]:
    return {item.name: item for step in build_steps(design) for item in step.items}


def outcomes_of(design: Design) -> dict[str, Outcome]:
    """Scales, actual understanding, then single items. A scale keeps a name that it shares."""
    items, asked_in = items_of(design).values(), _conditions_asking(design)

    def made_of(name: str, label: str, members: Sequence[Item], **kind: bool) -> Outcome:
        conditions = frozenset(key for item in members for key in asked_in[item.name])
        return Outcome(name, label, tuple(members), conditions, **kind)

    found = [
        made_of(scale.name, scale.label or scale.name.capitalize(), members, is_scale=True)
        for scale in design.scales
        if (members := design.scale_items(scale.name))
    ]
    if tested := [item for item in items if item.purpose == "understanding"]:
        found.append(made_of(ACTUAL_UNDERSTANDING, "Actual understanding", tested, scored=True))
    for item in items:
        scored = item.kind not in NUMERIC or item.correct is not None
        found.append(made_of(item.name, item.text, [item], scored=scored))
    outcomes: dict[str, Outcome] = {}
    for outcome in found:
        outcomes.setdefault(outcome.name, outcome)
    return outcomes


def _conditions_asking(design: Design) -> dict[str, set[str]]:
    asked_in = defaultdict(set)
    for kind in build_steps(design):
        cells = [cell for cell in design.cells.values() if matches(kind.step.when, cell.levels)]
        for item in kind.items:
            asked_in[item.name] |= {cell.key for cell in cells if matches(item.when, cell.levels)}
    return asked_in


def headline_outcomes(design: Design) -> list[Outcome]:
    """Those with a column in the export and a full analysis of their own."""
    return [
        outcome
        for outcome in outcomes_of(design).values()
        if outcome.is_scale or outcome.name == ACTUAL_UNDERSTANDING
    ]


def point_labels(item: Item) -> dict[str, str]:
    """The words on those points of a rating that have any."""
    if item.kind not in POINTED:
        return {}
    labels = item.labels or ("Strongly disagree", "Strongly agree")
    values = item.values if len(labels) == item.points else (item.values[0], item.values[-1])
    return dict(zip(values, labels, strict=True))
