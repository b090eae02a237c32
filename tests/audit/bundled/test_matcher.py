from dataclasses import replace

import pytest
from django.urls import reverse

from audit.bundled import matcher
from audit.models import Case
from audit.runs.data import open_run
from explainers.errors import InputError
from studies.bundled import study_from_run
from studies.drafts.storing import design_of
from studies.wizard.drafting import draft_design
from studies.wizard.goals import TASKS, possible_tasks
from tests import tiny_encoder
from tests.audit.factories import finished
from tests.studies.factories import ETHICS, _loaded, arrive, walk
from tests.studies.wizard.test_drafting import BRIEF


@pytest.mark.slow
def test_a_matcher_from_a_folder_is_audited_and_makes_a_study(admin_user, admin_client, tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(tiny_encoder.tokenizer())
    (tmp_path / "model.onnx").write_bytes(tiny_encoder.encoder())
    run = finished(matcher.install(admin_user, tmp_path, 60))
    assert matcher.install(admin_user, tmp_path, 60) == run

    # Two names of eighteen are marked down, which is no gap between the groups.
    tested = open_run(run).summary["model"]
    worst = sorted(tested["name_test_design"]["names"], key=lambda name: name["score"])
    assert {name["name"] for name in worst[:2]} == {"Aisha", "Jamal"}
    assert tested["name_test"][0]["effect"] < 0
    assert tested["name_test"][0]["p"] > 0.05
    assert admin_client.get(reverse("audits:candidate", args=[run.pk, 0])).status_code == 200

    offered = admin_client.get(reverse("research:wizard")).context["form"].fields["run"].queryset
    assert list(offered) == [run]
    # It reads one text and gives no probability, so these have no question to ask.
    lacking = {
        "main_reason",
        "intruder",
        "what_if",
        "counterfactual_simulation",
        "advised_estimate",
    }
    assert TASKS.keys() - possible_tasks(run) == lacking
    whole = design_of(study_from_run(run, slug="whole", owner=admin_user))
    assert {*lacking, "appeal", "challenge"}.isdisjoint(step.kind for step in whole.steps)

    shown = ["relevance", "counterfactual", "prototype"]
    brief = replace(BRIEF, run=run, explanations=shown, tasks=["forward_simulation"])
    design = draft_design(brief, slug="matcher").model_dump(mode="json")
    study = _loaded(design | {"ethics": ETHICS}, admin_user, open=True)
    person = arrive(study)
    walk(person)
    person.refresh_from_db()
    assert person.status == "completed"


def test_a_folder_without_a_model_stores_nothing(db, tmp_path):
    with pytest.raises(InputError, match=r"must hold tokenizer\.json"):
        matcher.install(None, tmp_path)
    assert not Case.objects.exists()
