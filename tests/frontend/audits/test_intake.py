import pickle

import pytest
import skops.io
from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.linear_model import LogisticRegression

from audit.models import Case, Run, Upload
from audit.runs import open_run
from tests.audit.factories import applicants, finished
from tests.frontend.audits.reading import answers, text, url

EXPORT = """Ref;Sex;Age;Applied;Screen;Grade;Status
a1;1;25;01/02/2026;pass;7,5;Hired
a2;2;35;14/02/2026;pass;6,0;Interviewed
a3;1;55;15/02/2026;fail;4,5;Rejected
a4;2;45;16/02/2026;pass;8,0;Withdrawn
a5;2;28;17/02/2026;pass;5,5;
a6;1;61;20/12/2025;pass;9,0;Hired
"""


class Wizard:
    """Goes through the steps, changing only the answers that it is given."""

    def __init__(self, client, content, **more):
        self.client = client
        table = SimpleUploadedFile("export.csv", content.encode())
        self.page = client.post(url("upload"), {"file": table, **more}, follow=True)

    def submit(self, **changes):
        changes = {name.replace("__", "-"): value for name, value in changes.items()}
        data = answers(self.page.context["form"]) | changes
        self.page = self.client.post(self.page.request["PATH_INFO"], data, follow=True)
        return text(self.page)

    def status(self, value):
        (field,) = (s["field"] for s in self.page.context["form"].statuses if s["value"] == value)
        return field.name


@pytest.fixture
def start(client, auditor):
    client.force_login(auditor)
    return lambda content=EXPORT, **more: Wizard(client, content, **more)


def test_every_answer_reaches_the_audit(start):
    wizard = start()
    wizard.submit(
        role__0="id",
        role__3="date",
        role__4="stage",
        label__5="Interview grade",
        kind__1="category",
    )
    wizard.submit(
        **{wizard.status("Interviewed"): "rejected"},
        blank_decisions="rejected",
        start="2026-01-01",
        bands__2="30 50",
        reference__1="2",
        stage__4__0__passed=["pass"],
        stage__4__0__order=1,
        stage__6__1__name="Offer",
        stage__6__1__passed=["Hired"],
    )
    wizard.submit(
        name="Warehouse",
        change__5="up",
        range__5="0 10",
        cost__5=2,
        unit__5="points",
        value_labels__1="1 = Woman\n2 = Man",
        link__0__column="Grade",
        link__0__kind="at_most",
        link__0__other="Age",
        link__0__amount=-16,
    )
    data = open_run(Run.objects.get())
    assert (data.run.name, data.ids.tolist()) == ("Warehouse", ["a1", "a2", "a3", "a5"])
    assert data.recorded.tolist() == [True, False, False, False]
    assert data.groups["Age"].tolist() == ["under 30", "30 to under 50", "50 and over", "under 30"]
    assert data.settings.reference == {"Sex": "2"}
    assert [(stage.name, stage.selected.tolist()) for stage in data.stages] == [
        ("Screen", [True, True, False, True, True]),
        ("Offer", [True, False, False]),
    ]
    grade = data.schema["Grade"]
    assert (grade.label, grade.direction, grade.range, grade.cost, grade.unit) == (
        "Interview grade",
        "up",
        (0, 10),
        2,
        "points",
    )
    assert data.schema["Sex"].value_labels == {"1": "Woman", "2": "Man"}
    assert [(link.column, link.other, link.amount) for link in data.schema.links] == [
        ("Grade", "Age", -16)
    ]
    assert not Upload.objects.exists()


def test_an_unfamiliar_status_must_be_answered(start):
    wizard = start()
    wizard.submit()
    assert "Interviewed: Say how this status counts" in wizard.submit(blank_decisions="exclude")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"role__4": "decision"}, "“Screen” and “Status” have the role “The decision”"),
        ({"role__6": "ignore"}, "Say which column holds the decision"),
        ({"role__1": "feature", "role__2": "feature"}, "at least one column as a protected"),
    ],
)
def test_faulty_roles_are_named(start, changes, message):
    assert message in start().submit(**changes)


def test_a_refused_audit_stores_nothing_and_keeps_every_answer(start, client):
    wizard = start()
    wizard.submit(kind__4="number")
    wizard.submit(**{wizard.status("Interviewed"): "rejected"}, blank_decisions="exclude")
    assert '"Screen"' in wizard.submit(name="Warehouse")
    assert not Case.objects.exists()
    wizard.page = client.get(url("columns", Upload.objects.get().key))
    wizard.submit(kind__4="category"), wizard.submit(), wizard.submit()
    assert (Case.objects.get().name, Case.objects.get().candidates) == ("Warehouse", 4)


def test_steps_cannot_be_skipped_nor_opened_by_others(start, client, outsider):
    start()
    key = Upload.objects.get().key
    assert client.get(url("start", key), follow=True).request["PATH_INFO"] == url("columns", key)
    client.force_login(outsider)
    steps = ("columns", "outcomes", "start", "discard")
    assert {client.post(url(step, key)).status_code for step in steps} == {404}


def test_the_file_can_be_read_again_with_other_blanks(start, client):
    wizard = start(EXPORT.replace("7,5", "absent"))
    assert wizard.page.context["preview"]["columns"][5]["kind"] == "category"
    page = client.post(
        wizard.page.request["PATH_INFO"], {"read": "", "blank": "absent"}, follow=True
    )
    grade = page.context["preview"]["columns"][5]
    assert (grade["kind"], grade["blanks"]) == ("number", 1)


def test_an_empty_file_or_a_pickle_is_refused_and_not_kept(start):
    assert "empty" in text(start("").page)
    model = SimpleUploadedFile("model.pkl", pickle.dumps(LogisticRegression()))
    assert "pickle" in text(start(model=model).page)
    assert not Upload.objects.exists()


def test_a_supplied_model_is_the_one_audited(start):
    people = applicants(60)
    model = LogisticRegression().fit(people[["test_score", "experience"]], people.hired)
    file = SimpleUploadedFile("vendor.skops", skops.io.dumps(model))
    wizard = start(people.to_csv(index=False), model=file)
    wizard.submit(), wizard.submit(), wizard.submit(threshold=0.4)
    classifier = Run.objects.get().classifier
    assert (classifier.origin, classifier.columns, classifier.threshold) == (
        "supplied",
        ["test_score", "experience"],
        0.4,
    )


def test_a_model_with_its_classes_the_other_way_round_is_asked_about(start):
    people = applicants(120)
    model = LogisticRegression().fit(people[["test_score", "experience"]], people.hired == "no")
    file = SimpleUploadedFile("vendor.skops", skops.io.dumps(model))
    wizard = start(people.to_csv(index=False), model=file)
    wizard.submit(), wizard.submit()
    page = wizard.submit()
    assert "other way round" in page
    assert "class that means selected" in page
    wizard.submit(model_favourable="false")
    assert Run.objects.get().classifier.favourable is False


def test_scores_alone_are_audited_from_the_cut_off_given(start, client):
    wizard = start()
    wizard.submit(role__5="score", role__6="ignore")
    assert "Selected from this score up" in wizard.submit()
    wizard.submit(threshold=7.5)
    run = finished(Run.objects.get())
    assert open_run(run).recorded.tolist() == [True, False, False, True, False, True]
    assert "Selected with a score of 7.50" in text(client.get(url("candidate", run.pk, 0)))


def test_leaks_ids_names_and_duplicates_are_seen_before_the_start(start):
    rows = [
        f"Person {n},{7000 + n},{'FM'[n % 2]},{n * 37 % 23},{'' if n % 3 else 5},"
        + ("Rejected" if n % 3 else "Hired")
        for n in range(90)
    ]
    wizard = start("\n".join(["Full name,Badge,Sex,Years,Pay grade,Status", *rows, rows[0]]))
    wizard.submit(role__0="feature", role__1="feature")
    page = wizard.submit()
    assert '"Full name" holds names' in page
    assert '"Badge" looks like an id' in page
    assert '"Pay grade" gives the outcome away' in page
    assert "1 duplicate row, the first being row 92" in page
    assert not Case.objects.exists()
    assert [field.name for field in wizard.page.context["form"].keeps] == [
        "keep-0",
        "keep-1",
        "keep-4",
    ]
    wizard.submit(keep__4="on")
    assert Case.objects.get().kept_out == {"Full name": "name", "Badge": "id"}
