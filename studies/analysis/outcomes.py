"""What a design measures: the scores that can be tested, shifted in a rehearsal, and exported."""

from dataclasses import dataclass

from studies.design.items import NUMERIC, POINTED, Item
from studies.design.spec import Design
from studies.steps import build_steps

ACTUAL_UNDERSTANDING = "actual_understanding"


@dataclass(frozen=True)
class Outcome:
    """A person's mean over these items, each item first averaged over its trials."""

    name: str
    label: str
    items: tuple[Item, ...]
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
    items = items_of(design).values()
    found = [
        Outcome(scale.name, scale.label or scale.name, tuple(members), is_scale=True)
        for scale in design.scales
        if (members := design.scale_items(scale.name))
    ]
    if tested := tuple(item for item in items if item.purpose == "understanding"):
        found.append(Outcome(ACTUAL_UNDERSTANDING, "Actual understanding", tested, scored=True))
    for item in items:
        scored = item.kind not in NUMERIC or item.correct is not None
        found.append(Outcome(item.name, item.text, (item,), scored))
    outcomes: dict[str, Outcome] = {}
    for outcome in found:
        outcomes.setdefault(outcome.name, outcome)
    return outcomes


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
