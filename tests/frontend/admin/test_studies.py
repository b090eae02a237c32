import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.forms import JSONField
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from studies import models
from studies.drafts.storing import design_of
from studies.models import Study
from studies.steps import KINDS
from tests.audit.factories import make_run
from tests.frontend.admin.browsing import Fields, save, send
from tests.studies.factories import arrive, make_hiring, make_study, walk

admin.autodiscover()
TABLES = [table for table in vars(models).values() if isinstance(table, type)]
TABLES = [table for table in TABLES if admin.site.is_registered(table)]


def page(table, view, *args, **query):
    return reverse(f"admin:studies_{table._meta.model_name}_{view}", args=args, query=query)


def form_of(row):
    return page(type(row), "change", row.pk)


@pytest.fixture
def study(client, researcher):
    client.force_login(researcher)
    return make_study(researcher, hypotheses=[{"name": "H1", "text": "It matters."}])


@pytest.mark.slow
def test_saving_any_form_of_the_hiring_study_unedited_changes_nothing(client, researcher):
    study = make_hiring(researcher, open=False)
    client.force_login(researcher)
    before = design_of(study)
    items = ("outcome_fair", "attention_1", "check_decides", "recall_outcome", "what_else")
    rows = [
        study,
        study.factors.first(),
        *models.Level.objects.filter(name__in=["applicant", "hidden"]),
        study.conditions.first(),
        *study.steps.filter(name__in=["consent", "check", "candidates", "predict"]),
        study.questionnaires.get(name="model"),
        *models.Item.objects.filter(name__in=items),
        study.scales.get(name="outcome_fairness"),
        *study.hypotheses.filter(name__in=["H2", "H4"]),
    ]
    for row in rows:
        save(client, form_of(row))
    assert design_of(Study.objects.get()) == before

    # Its candidates were confirmed; those of another case have not been.
    save(client, form_of(study), run=make_run(researcher).pk)
    study.refresh_from_db()
    assert (study.stimuli_fields, study.stimuli_confirmed) == ([], False)


def test_a_factor_is_made_within_and_its_level_changes_a_step(client, researcher):
    study = make_hiring(researcher, open=False)
    client.force_login(researcher)
    save(client, form_of(study.factors.get(name="confidence")), within="on")
    for name in ("candidates", "predict"):
        save(client, form_of(study.steps.get(name=name)), per=["confidence"])
    level = models.Level.objects.get(name="hidden")
    refused = send(client, form_of(level), settings_key="predict.trials", settings_text="none")
    assert "predict.trials: " in refused.text
    save(client, form_of(level), settings_key="predict.trials", settings_text="3")
    save(client, form_of(level))

    level.refresh_from_db()
    assert level.settings == {"predict": {"trials": 3}}
    assert study.steps.get(name="predict").per == ["confidence"]
    assert all("confidence" not in row.levels for row in study.conditions.all())


def test_a_researcher_sees_and_edits_only_their_own(client, study, outsider):
    walk(arrive(study))
    study.material.create(step="views", text="A note")
    for table in TABLES:
        assert client.get(page(table, "changelist")).context["cl"].result_count
        assert client.get(form_of(table.objects.first())).status_code == 200
    client.force_login(outsider)
    for table in TABLES:
        assert client.get(page(table, "changelist")).context["cl"].result_count == 0
        assert client.post(form_of(table.objects.first())).status_code == 404
    refused = [
        *(page(Study, view, study.pk) for view in ("dump", "clone", "amend")),
        page(models.Step, "add", study=study.pk),
        page(models.Step, "move", study.steps.first().pk),
        page(models.Questionnaire, "import", study=study.pk),
    ]
    assert {client.post(address).status_code for address in refused} == {404}


def test_an_item_cannot_be_put_into_somebody_elses_questionnaire(client, study, outsider):
    theirs = make_study(outsider, slug="theirs").questionnaires.first()
    address = page(models.Item, "add", study=study.pk)
    reply = send(client, address, questionnaire=theirs.pk, name="extra", text="?")
    assert list(reply.context["adminform"].form.errors) == ["questionnaire"]


def test_a_new_factor_makes_conditions_which_have_counts_and_previews(client, study):
    walk(arrive(study))
    listing = client.get(page(models.Condition, "changelist", study=study.pk))
    assert sorted(row.counts for row in listing.context["cl"].result_list) == [(0, 0)] * 3 + [
        (1, 1)
    ]
    assert listing.text.count("/preview/?condition=") == 4
    save(client, listing.request["PATH_INFO"], _save="Save", **{"form-0-weight": 3})
    assert [cell.places for cell in design_of(study).live_cells] == [20, 7, 7, 6]

    levels = {"levels-TOTAL_FORMS": 2, "levels-0-name": "warm", "levels-1-name": "cold"}
    save(client, page(models.Factor, "add", study=study.pk), name="tone", **levels)
    assert study.conditions.count() == 8
    client.post(page(models.Level, "delete", models.Level.objects.get(name="cold").pk), {"post": 1})
    assert {cell.levels["tone"] for cell in design_of(study).live_cells} == {"warm"}


def test_steps_and_items_are_added_and_moved_with_plain_fields(client, study):
    save(
        client,
        page(models.Item, "add", study=study.pk, questionnaire=study.questionnaires.last().pk),
        name="pet",
        kind="choice",
        text="Which?",
        options_key=["cat", "", ""],
        options_text=["A cat", "Dog", ""],
        when=["role=manager"],
    )
    address = page(models.Step, "add", study=study.pk)
    save(client, address, kind="text", name="pause", title="A pause")
    client.post(page(models.Step, "move", study.steps.get(name="pause").pk), {"by": "-1"})
    save(client, form_of(study.steps.get(name="check")), setting_tries=3)

    design = design_of(study)
    pet = design.items[-1]
    assert [(option.value, option.label) for option in pet.options] == [
        ("cat", "A cat"),
        ("Dog",) * 2,
    ]
    assert pet.when == {"role": ("manager",)}
    assert [step.name for step in design.steps[2:]] == ["views", "pause", "end", "debrief"]
    assert design.steps[1].settings == {"tries": 3}


@pytest.mark.parametrize(
    ("table", "name", "edit", "message"),
    [
        (models.Item, "fair_1", {"kind": "choice"}, "A choice needs options"),
        (models.Item, "fair_1", {"name": "Fair 1"}, "Use lower-case letters"),
        (models.Item, "fair_1", {"name": "remarks"}, "already in use"),
        (models.Step, "check", {"setting_tries": 0}, "This must be 1 or more"),
        (models.Hypothesis, "H1", {"a": ["role=manager"]}, "A contrast has two sides"),
        (models.Level, "manager", {"words_key": "a", "words_text": "\0"}, "Null characters"),
    ],
)
def test_a_faulty_edit_is_explained_and_not_saved(client, study, table, name, edit, message):
    before = design_of(study)
    assert message in send(client, form_of(table.objects.get(name=name)), **edit).text
    assert design_of(study) == before


def test_every_kind_of_step_has_plain_fields_that_keep_its_defaults(client, study):
    for kind, made in KINDS.items():
        step = study.steps.create(name=f"new_{kind}", kind=kind, title="A step")
        page = client.get(form_of(step))
        fields = [shown.field for shown in page.context["adminform"].form.visible_fields()]
        assert not any(isinstance(field, JSONField) for field in fields), kind
        assert client.post(form_of(step), Fields(page).values).status_code == 302, kind
        step.refresh_from_db()
        assert step.settings == made.Settings().model_dump(mode="json")


def test_an_edit_reaches_participants_only_as_a_logged_amendment(client, study):
    save(client, form_of(study), title="<b>New</b>", prolific_reward="2.25")
    assert "2 edits are not live" in client.get(form_of(study)).text
    assert arrive(Study.objects.get()).revision.number == 1

    save(client, page(Study, "amend", study.pk), reason="A clearer title")

    assert arrive(Study.objects.get()).revision.design["prolific"]["reward"] == 225
    for address in (page(models.Revision, "changelist"), "/studies/small/preregistration/"):
        text = client.get(address).text
        assert "A clearer title" in text
        assert "prolific.reward went from 0 to 225" in text
        assert "<b>New</b>" not in text


def test_a_study_is_downloaded_uploaded_and_cloned(client, study, outsider):
    def upload(content, **options):
        file = SimpleUploadedFile("study.yaml", content)
        return client.post(page(Study, "load"), {"file": file} | options)

    dumped = client.get(page(Study, "dump", study.pk)).content
    upload(dumped.replace(b"slug: small", b"slug: uploaded"))
    save(client, page(Study, "clone", study.pk))
    assert {
        each.slug: design_of(each).steps for each in study.owner.studies.all()
    } == dict.fromkeys(["small", "uploaded", "small-copy"], design_of(study).steps)
    assert "Did you mean &quot;places&quot;" in upload(dumped.replace(b"places:", b"plaecs:")).text

    client.force_login(outsider)
    assert "already a study" in upload(dumped, replace="on").text


def test_a_scale_is_imported_and_then_reversed_in_its_questionnaire(client, study):
    file = SimpleUploadedFile("calm.csv", b"text\nI am calm.\nI panic.\n")
    address = page(models.Questionnaire, "import", study=study.pk)
    imported = save(client, address, file=file, label="Calm")
    save(client, imported.url, **{"items-1-reversed": "on"})
    assert [item.reversed for item in design_of(study).scale_items("calm")] == [False, True]


def test_a_participant_can_be_excluded_but_their_study_not_deleted(client, study):
    empty = make_study(study.owner, slug="empty")
    participant = walk(arrive(study), {"remarks": "<script>x</script>"})
    shown = client.get(form_of(participant)).text
    assert "&lt;script&gt;x" in shown
    assert participant.key not in shown
    assert participant.identity.prolific_pid not in shown
    save(client, form_of(participant), excluded="A colleague")
    assert study.participants.get().excluded == "A colleague"

    for each in (study, empty):
        client.post(page(Study, "delete", each.pk), {"post": "yes"})
    assert list(Study.objects.all()) == [study]


def test_a_questionnaires_form_makes_no_more_queries_for_more_items(client, study):
    def queries(name):
        with CaptureQueriesContext(connection) as made:
            client.get(form_of(study.questionnaires.get(name=name)))
        return len(made)

    assert queries("end") >= queries("views")


def test_any_stale_page_keeps_what_was_edited_since(client, study):
    step, item = study.steps.first(), models.Item.objects.get(name="fair_1")
    condition = study.conditions.first()
    conditions = page(models.Condition, "changelist", study=study.pk)
    edits = {
        form_of(step): {"title": "Mine"},
        form_of(item): {"hint": "Mine"},
        form_of(item.questionnaire): {"intro": "Mine"},
        conditions: {"form-0-places": "9", "_save": "Save"},
    }
    stale = {address: Fields(client.get(address)).values for address in edits}
    study.steps.filter(pk=step.pk).update(text="Theirs")
    models.Item.objects.filter(pk=item.pk).update(reversed=True, labels=["Yes", "No"])
    study.conditions.filter(pk=condition.pk).update(weight=3)

    for address, edit in edits.items():
        assert client.post(address, stale[address] | edit).status_code == 302
    for row in (step, item, condition):
        row.refresh_from_db()
    assert (step.title, step.text) == ("Mine", "Theirs")
    assert (item.hint, item.reversed, item.labels) == ("Mine", True, ["Yes", "No"])
    assert (condition.places, condition.weight) == (9, 3)


def test_a_stale_row_asks_before_it_overwrites_a_later_edit(client, study):
    item = models.Item.objects.get(name="fair_1")
    address = form_of(item.questionnaire)
    stale = Fields(client.get(address)).values
    models.Item.objects.filter(pk=item.pk).update(text="Theirs")
    asked = client.post(address, stale | {"items-0-text": "Mine"})
    assert "it became “Theirs”" in asked.text
    assert client.post(address, Fields(asked).values).status_code == 302
    item.refresh_from_db()
    assert item.text == "Mine"


def test_material_for_a_deleted_level_is_not_given_to_everybody_by_saving_it(client, study):
    loose = {"when": {"role": ["deleted"]}, "step": "renamed"}
    piece = models.Material.objects.create(study=study, text="For some.", position=0, **loose)
    assert "role=deleted (no longer there)" in client.get(form_of(piece)).text
    save(client, form_of(piece), heading="Note")
    assert models.Material.objects.values("heading", *loose).get() == {"heading": "Note", **loose}


def test_a_stale_settings_page_saves_only_what_was_changed_on_it(client, study):
    stale = Fields(client.get(form_of(study))).values
    Study.objects.update(prolific_study_ids=["abc"], places=60)

    refused = client.post(form_of(study), stale | {"places": 50, "title": "New"})
    assert "it became “60”" in refused.text
    assert client.post(form_of(study), Fields(refused).values).status_code == 302

    study.refresh_from_db()
    assert (study.title, study.places, study.prolific_study_ids) == ("New", 50, ["abc"])


def test_a_hypothesis_is_offered_only_outcomes_that_can_be_tested(client, study):
    form = client.get(form_of(study.hypotheses.get())).context["adminform"].form
    offered = {name for name, _ in form.fields["outcome"].choices}
    assert offered >= {"trust", "trust_1", "understood"}
    assert not offered & {"consent", "remarks"}


def test_a_stale_table_saves_the_rows_that_are_left(client, study):
    factor, item = study.factors.get(name="role"), models.Item.objects.get(name="fair_1")
    conditions = page(models.Condition, "changelist", study=study.pk)
    edits = {
        form_of(factor): {"levels-1-label": "Mine"},
        form_of(item.questionnaire): {"items-1-text": "Mine"},
        conditions: {"form-3-places": "9", "_save": "Save"},
    }
    stale = {address: Fields(client.get(address)).values for address in edits}
    client.post(page(models.Level, "delete", factor.levels.first().pk), {"post": "yes"})
    item.delete()

    for address, edit in edits.items():
        reply = client.post(address, stale[address] | edit)
        assert reply.status_code == 302
        assert "deleted or moved" in client.get(reply.url).text
    assert list(factor.levels.values_list("name", "label")) == [("manager", "Mine")]
    assert item.questionnaire.items.first().text == "Mine"
    assert [condition.places for condition in study.conditions.all()] == [None, 9]


def test_a_stale_factor_page_keeps_a_later_order_of_its_levels(client, study):
    factor = study.factors.get(name="role")
    stale = Fields(client.get(form_of(factor))).values
    client.post(page(models.Level, "move", factor.levels.last().pk), {"by": "-1"})
    added = {"levels-TOTAL_FORMS": "3", "levels-2-name": "judge"}
    assert client.post(form_of(factor), stale | added).status_code == 302
    assert [level.name for level in factor.levels.all()] == ["manager", "applicant", "judge"]
