"""Opening, amending and closing. Participants only ever read what was frozen here."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from explainers.errors import InputError
from studies.design.drafts import design_of
from studies.design.duration import estimated_minutes
from studies.design.spec import Design
from studies.models import Revision, Stimulus, Study
from studies.readiness import require_ready
from studies.steps import build_steps


@dataclass(frozen=True)
class Snapshot:
    """Everything that a participant can be shown or scored on."""

    design: dict[str, Any]
    material: dict[str, Any]
    stimuli: list[dict[str, Any]]

    @property
    def hash(self) -> str:
        content = json.dumps([self.design, self.material, self.stimuli], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()


def open_study(study: Study, *, actor: User | None = None) -> Revision:
    """Check and freeze a draft, and let people in. A closed study opens again as it was."""
    study.refresh_from_db()
    if study.state == Study.State.OPEN:
        raise InputError(f'The study "{study.slug}" is open already. To change it, amend it.')
    snapshot = None
    if study.revision_id is None:
        require_ready(study)
        snapshot = take_snapshot(study)
    with transaction.atomic():
        _lock(study)
        if study.revision is None and snapshot:
            study.revision = _store(study, snapshot, number=1, author=actor, reason="Opened")
        study.state, study.closed_at = Study.State.OPEN, None
        study.opened_at = study.opened_at or timezone.now()
        study.save(update_fields=["revision", "state", "opened_at", "closed_at"])
    assert study.revision
    return study.revision


def amend_study(study: Study, *, reason: str, actor: User | None = None) -> Revision:
    """Freeze the edits for those who arrive from now on. Those under way keep their version."""
    study.refresh_from_db()
    reason = reason.replace("\0", "").strip()
    if study.revision is None:
        raise InputError(f'The study "{study.slug}" is a draft. Edit it freely, then open it.')
    if not reason:
        raise InputError("An amendment is logged with its reason. Say why the study changes.")
    require_ready(study)
    snapshot = take_snapshot(study)
    with transaction.atomic():
        _lock(study)
        last = study.revision
        changes = list(differences(last.design, snapshot.design))
        if not changes:
            raise InputError("Nothing has changed since the last version. Edit the study first.")
        _require_same_factors(study, last.design, snapshot.design)
        _require_same_ranges(study, Design.model_validate(snapshot.design))
        if last.material["steps"] != snapshot.material["steps"]:
            changes.append("The stimuli or their right answers changed.")
        number = (last.number or 0) + 1
        study.revision = _store(
            study, snapshot, number=number, author=actor, reason=reason, changes=changes
        )
        study.save(update_fields=["revision"])
    return study.revision


def close_study(study: Study) -> None:
    """Let nobody new in. Those under way may still finish."""
    still_open = Study.objects.filter(pk=study.pk, state=Study.State.OPEN)
    closed = still_open.update(state=Study.State.CLOSED, closed_at=timezone.now())
    study.refresh_from_db()
    if not closed:
        raise InputError(f'The study "{study.slug}" is not open, so it cannot be closed.')


def trial_revision(study: Study) -> Revision:
    """The tables as they are now, frozen for a preview or a rehearsal."""
    design = design_of(study).model_dump(mode="json")
    for revision in study.revisions.defer("material").order_by("-created_at")[:5]:
        if revision.design == design:
            return revision
    snapshot = take_snapshot(study)
    with transaction.atomic():
        return _store(study, snapshot)


def take_snapshot(study: Study) -> Snapshot:
    from studies.design.source import Source  # Needs pandas, which the admin must not load.

    design = design_of(study)
    source = Source(design)
    steps = {kind.step.name: kind.prepare(source) for kind in build_steps(design)}
    material = {"steps": steps, "minutes": design.minutes or estimated_minutes(design)}
    stimuli = [
        {"run_id": run, "position": position, "card": card}
        for position in sorted(source.taken)
        for run, card in source.cards(position).items()
    ]
    return Snapshot(design.model_dump(mode="json"), json.loads(json.dumps(material)), stimuli)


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


def _require_same_factors(study: Study, old: dict[str, Any], new: dict[str, Any]) -> None:
    """Conditions must keep their meaning, or people could be neither counted nor compared."""
    before, after = (
        {f["name"]: {level["name"] for level in f["levels"]} for f in design["factors"]}
        for design in (old, new)
    )
    kept = before.keys() == after.keys() and all(before[name] <= after[name] for name in before)
    if not kept and study.participants.real().exists():
        raise InputError(
            "People have taken part, so the factors and their levels must keep their names. Give "
            "a condition the weight 0 to stop it, or clone the study."
        )


def _require_same_ranges(study: Study, design: Design) -> None:
    """A 5 out of 5 and a 5 out of 7 must never be averaged. Those under way answer later."""
    after = _ranges(design)
    taken = study.revisions.filter(pk__in=study.participants.real().values("revision"))
    for stored in taken.values_list("design", flat=True):
        before = _ranges(Design.model_validate(stored))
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


def _lock(study: Study) -> None:
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())


def _store(study: Study, snapshot: Snapshot, **details: Any) -> Revision:
    revision = Revision.objects.create(
        study=study,
        hash=snapshot.hash,
        design=snapshot.design,
        material=snapshot.material,
        **details,
    )
    Stimulus.objects.bulk_create(Stimulus(revision=revision, **row) for row in snapshot.stimuli)
    return revision
