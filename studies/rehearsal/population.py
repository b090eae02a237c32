"""The people of one scenario, with each stated effect calibrated to the score that it moves."""

from collections import Counter, defaultdict
from datetime import datetime

import numpy as np
from django.utils import timezone

from explainers.errors import InputError
from studies.analysis.outcomes import Outcome, outcomes_of
from studies.design.duration import step_seconds
from studies.design.items import CHECKS, Item
from studies.design.spec import Cell
from studies.flow.assignment import new_participant
from studies.flow.frozen import Frozen
from studies.flow.pages import Page, current_page
from studies.flow.submission import Store, submit
from studies.models import Participant
from studies.rehearsal.curves import Curve, Traits, curve_of, score_moments
from studies.rehearsal.respondent import Form, Respondent, trait_of
from studies.rehearsal.scenario import Scenario

WIDEST_OFFSET = 6.0
HALVINGS = 24


def advance(
    participant: Participant,
    form: Form,
    *,
    now: datetime | None = None,
    store: Store = lambda participant, entry: True,
) -> None:
    """Submit a simulated person's page. By default nothing is stored."""
    if errors := submit(participant, form, now=now, store=store):
        faults = " ".join(f"{item}: {error}" for item, error in errors.items())
        raise InputError(f"A simulated participant could not pass {participant.step}. {faults}")


class Population:
    def __init__(self, study: Frozen, scenario: Scenario) -> None:
        self.study = study
        self.scenario = scenario
        self.outcomes = outcomes_of(study.design)
        self._asked: dict[str, list[Item]] = {}
        self._seconds: dict[tuple[str, str], float] = {}
        self.offsets = {cell.key: self._offsets(cell) for cell in study.design.live_cells}

    def respondent(self, number: int, condition: str) -> Respondent:
        random = np.random.default_rng([self.scenario.seed, number])
        leaves, careless = random.random(2) < [self.scenario.dropout, self.scenario.inattention]
        last_page = int(random.integers(len(self.study.track(condition).pages)))
        return Respondent(
            random,
            self.offsets[condition],
            attentive=not careless,
            leaves_at=last_page if leaves else None,
        )

    def usual_seconds(self, page: Page) -> float:
        key = page.cell.key, page.step.name
        if key not in self._seconds:
            pages = page.kind.trials * page.kind.stages
            self._seconds[key] = step_seconds(page.kind, page.cell) / pages
        return self._seconds[key]

    def scores(self, outcome: Outcome, cell: Cell, traits: Traits) -> np.ndarray:
        """The scores that these attentive people would end with, without going through pages."""
        means = []
        for item, curve, times in self._questions(outcome, cell):
            direction = _direction(item, outcome)
            trait = direction * traits[trait_of(item, self.study.design)]
            offset = direction * self.offsets[cell.key].get(item.name, 0)
            means.append(
                sum(curve.draw(trait, offset, traits.random) for _ in range(times)) / times
            )
        return np.mean(means, axis=0) if means else np.full(traits.people or 0, np.nan)

    def _offsets(self, cell: Cell) -> dict[str, float]:
        sizes: dict[str, float] = defaultdict(float)
        for shift in self.scenario.shifts:
            if shift.applies_to(cell.levels):
                sizes[shift.outcome] += shift.size
        offsets: dict[str, float] = defaultdict(float)
        for name, size in sizes.items():
            outcome = self.outcomes[name]
            questions = self._questions(outcome, cell)
            offset = _calibrated([(curve, times) for _, curve, times in questions], size, name)
            for item, _, _ in questions:
                offsets[item.name] += offset * _direction(item, outcome)
        return dict(offsets)

    def _questions(self, outcome: Outcome, cell: Cell) -> list[tuple[Item, Curve, int]]:
        """The outcome's items in this condition, each with its curve and the times it is asked."""
        if cell.key not in self._asked:
            self._asked[cell.key] = self._walk(cell)
        names = {item.name for item in outcome.items}
        asked = [i for i in self._asked[cell.key] if i.name in names and i.purpose not in CHECKS]
        times = Counter(item.name for item in asked)
        distinct = {item.name: item for item in asked}.values()
        return [(item, curve, times[item.name]) for item in distinct if (curve := curve_of(item))]

    def _walk(self, cell: Cell) -> list[Item]:
        """Only a page knows which of a task's items have a right answer."""
        participant = new_participant(self.study, cell, draw=0, seed=0, now=timezone.now())
        respondent, asked = Respondent(np.random.default_rng(0), {}), []
        while page := current_page(participant):
            asked += page.items if page.attempt == 1 else []
            advance(participant, respondent.fill_in(page))
        return asked


def _direction(item: Item, outcome: Outcome) -> int:
    """A reversed item, taken by itself, runs against its scale."""
    return -1 if item.reversed and not outcome.is_scale else 1


def _calibrated(asked: list[tuple[Curve, int]], size: float, name: str) -> float:
    """The offset that moves the score's mean by `size` of its unshifted standard deviations."""
    if not asked:
        raise InputError(
            f'"{name}" cannot be shifted: at those levels it is not asked, or has neither a number '
            "nor a right answer. Choose a scale or a scored task."
        )
    mean, sd = score_moments(asked, 0)
    least, most = ((score_moments(asked, way * WIDEST_OFFSET)[0] - mean) / sd for way in (-1, 1))
    if not least < size < most:
        raise InputError(
            f'A shift of {size:g} takes "{name}" off its scale. '
            f"In any one condition, keep its shifts between {least:.1f} and {most:.1f}."
        )
    offset, step = 0.0, WIDEST_OFFSET
    for _ in range(HALVINGS):
        step /= 2
        offset += step if score_moments(asked, offset)[0] < mean + size * sd else -step
    return offset
