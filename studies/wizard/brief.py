"""The researcher's answers to the wizard."""

from dataclasses import dataclass
from typing import Literal

from audit.models import Run

# A quantitative study's people for each condition, and a qualitative one's.
PEOPLE = {
    ("quantitative", "lay"): 64,
    ("quantitative", "experts"): 10,
    ("qualitative", "lay"): 8,
    ("qualitative", "experts"): 4,
}


@dataclass(frozen=True)
class Brief:
    title: str
    question: str
    run: Run
    approach: Literal["quantitative", "qualitative"]
    goals: list[str]
    audience: Literal["lay", "experts"]
    roles: list[str]
    explanations: list[str]
    confidence: Literal["shown", "hidden", "varied"]
    tasks: list[str]
    scales: list[str]
    candidates: int
    trials: int
    items_per_scale: int

    @property
    def conditions(self) -> int:
        return len(self.roles) * len(self.explanations) * (2 if self.confidence == "varied" else 1)

    @property
    def places(self) -> int:
        """A starting point, which the power page replaces with a reasoned number."""
        return PEOPLE[self.approach, self.audience] * self.conditions

    @property
    def explained(self) -> list[str]:
        return [kind for kind in self.explanations if kind != "none"]
