"""A simulated person. They answer whatever items a page has, so a new step kind needs no code."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from studies.design.items import CHECKS, JOIN, NUMERIC, Item
from studies.design.spec import Design
from studies.flow.pages import Page
from studies.rehearsal.curves import Traits, curve_of
from studies.steps.reading import Comprehension

Form = dict[str, Any]
# Attentive people misread a comprehension question this often, but only at their first try.
MISREAD = 0.04
CARELESS_PACE = 0.25
OPEN_ANSWERS = (
    "Simulated answer: I would like to know which details count most.",
    "Simulated answer: a comparison with other applicants would help.",
    "Simulated answer: I wanted to know who checks these decisions.",
    "Simulated answer: nothing more.",
)


def trait_of(item: Item, design: Design) -> str:
    """Items that are averaged together share a trait."""
    if item.scale:
        return next(
            scale.parent or scale.name for scale in design.scales if scale.name == item.scale
        )
    shared = item.purpose in ("understanding", "certainty")
    return f"purpose {item.purpose}" if shared else f"item {item.name}"


class Respondent:
    def __init__(
        self,
        random: np.random.Generator,
        offsets: Mapping[str, float],
        *,
        attentive: bool = True,
        leaves_at: int | None = None,
    ) -> None:
        self.random = random
        self.offsets = offsets
        self.attentive = attentive
        self.leaves_at = leaves_at
        self.traits = Traits(random)
        self.pace = random.lognormal(0, 0.25) * (1 if attentive else CARELESS_PACE)

    def fill_in(self, page: Page) -> Form:
        return {"page": page.token} | {item.name: self._answer(item, page) for item in page.items}

    def seconds(self, usual: float) -> float:
        return usual * self.pace * self.random.lognormal(0, 0.3)

    def _answer(self, item: Item, page: Page) -> str | list[str]:
        if item.purpose == "consent":
            return "yes"
        # Careless people take the comprehension check seriously at their last chance.
        if item.purpose == "comprehension" and page.attempt > 1:
            return self._scored(item, True)
        if not self.attentive:
            return self._any(item)
        if item.purpose in CHECKS:
            tries = page.kind.settings.tries if isinstance(page.kind, Comprehension) else 1
            may_retry = item.purpose == "comprehension" and tries > 1
            return self._scored(item, not (may_retry and self.random.random() < MISREAD))
        curve = curve_of(item)
        if curve is None:
            return self._any(item)
        trait = self.traits[trait_of(item, page.track.study.design)]
        point = curve.draw(trait, self.offsets.get(item.name, 0), self.random)
        if item.correct is not None:
            return self._scored(item, bool(point))
        return f"{sum(item.bounds) - point if item.reversed and item.bounds else point:.12g}"

    def _scored(self, item: Item, right: bool) -> str | list[str]:
        wrong = [value for value in item.values if value not in item.right_answers]
        if right:
            answer = self._pick(item.right_answers)
            return answer.split(JOIN) if item.values else answer
        if item.kind == "ranking":
            return item.right_answers[0].split(JOIN)[::-1]
        return self._pick(wrong) if wrong else self._any(item)

    def _any(self, item: Item) -> str | list[str]:
        if item.kind == "ranking":
            return self.random.permutation(item.values).tolist()
        if item.values:
            return self._pick(item.values)
        if item.kind in NUMERIC and (curve := curve_of(item.model_copy(update={"correct": None}))):
            return f"{self._pick(curve.points):.12g}"
        return self._pick(OPEN_ANSWERS)

    def _pick(self, choices: Any) -> Any:
        return choices[int(self.random.random() * len(choices))]
