"""Simulated participants in memory, written in batches."""

from collections import defaultdict
from datetime import datetime
from random import Random
from typing import Any

from django.db import transaction

from studies.flow.assignment import assign_condition, free_draw, new_participant, new_seed
from studies.flow.frozen import frozen
from studies.flow.submission import Entry
from studies.models import Answer, Consent, Participant, Revision, Visit

Status = Participant.Status
# Few enough for a transaction that does not keep real participants waiting.
PEOPLE_A_WRITE = 10


class Cohort:
    """Assigns as the site does. Pass `store` to `submit`, and call `save` between people."""

    def __init__(self, revision: Revision, *, seed: int) -> None:
        self.study = frozen(revision.pk)
        self.cells = self.study.design.live_cells
        self.random = Random(seed)
        self.draws: dict[str, set[int]] = defaultdict(set)
        self.unsaved: dict[str, tuple[Participant, list[Entry]]] = {}

    def enter(self, *, now: datetime) -> Participant:
        taken = {condition: len(draws) for condition, draws in self.draws.items()}
        cell = assign_condition(self.cells, self.cells, taken, self.random)
        draw = free_draw(self.draws[cell.key])
        self.draws[cell.key].add(draw)
        participant = new_participant(
            self.study,
            cell,
            draw=draw,
            seed=new_seed(self.random),
            now=now,
            kind=Participant.Kind.SIMULATED,
            pseudonym=f"s{self.random.getrandbits(48):012x}",
            role_by_link=not cell.assigned,
        )
        self.unsaved[participant.key] = participant, []
        return participant

    def store(self, participant: Participant, entry: Entry) -> bool:
        self.unsaved[participant.key][1].append(entry)
        if entry.changes.get("status", Status.COMPLETED) != Status.COMPLETED:
            self.leave(participant)
        return True

    def leave(self, participant: Participant) -> None:
        """Give a dropout's place to the next arrival."""
        self.draws[participant.condition].discard(participant.draw)

    def save(self) -> None:
        people, self.unsaved = list(self.unsaved.values()), {}
        for start in range(0, len(people), PEOPLE_A_WRITE):
            batch = people[start : start + PEOPLE_A_WRITE]
            entries = [entry for _, own in batch for entry in own]
            rows: dict[Any, list[Any]] = {
                Participant: [participant for participant, _ in batch],
                Answer: [answer for entry in entries for answer in entry.answers],
                Visit: [entry.visit for entry in entries if entry.visit],
                Consent: [entry.consent for entry in entries if entry.consent],
            }
            with transaction.atomic():
                for model, unsaved in rows.items():
                    model.objects.bulk_create(unsaved)
