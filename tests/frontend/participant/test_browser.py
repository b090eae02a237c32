import csv
from itertools import cycle, product

from django.core.management import call_command

from studies.flow.links import COMPLETION_URL, page_path
from studies.flow.pages import current_page
from studies.flow.submission import submit
from studies.models import Participant
from studies.rehearsal.respondent import made_consistent
from tests.audit.saved_run import saved_run
from tests.frontend.participant.browsing import PHONE, answer_page, assert_accessible, go_on
from tests.studies.factories import (
    arrive,
    form_for,
    make_hiring,
    make_study,
    make_survey,
    make_task_study,
    step,
    walk,
)

ROLES = ("applicant", "manager", "watchdog", "adviser")
DESIGNS = list(product(("relevance", "counterfactual", "prototype"), ("shown", "hidden")))
REMARK = 'Two lines,\n"quoted" =1+1'
EVERY_KIND = (
    {"name": "agree", "text": "I agree."},
    {"name": "feel", "text": "It was", "kind": "differential", "labels": ["Vague", "Clear"]},
    {"name": "pick", "text": "Pick.", "kind": "choice", "options": ["a", "b"], "multiple": True},
    {"name": "rank", "text": "Rank.", "kind": "ranking", "options": ["a", "b"]},
    {"name": "slide", "text": "Slide.", "kind": "slider", "minimum": 0, "maximum": 100},
    {"name": "count", "text": "Count.", "kind": "number", "hint": "Roughly."},
    {"name": "say", "text": "Say.", "kind": "text"},
)


def answer(item, number):
    if item.kind == "text":
        return REMARK
    if item.purpose == "consent":
        return "yes"
    return item.correct or item.values[number % len(item.values)]


def test_each_role_and_design_reaches_the_end_and_the_export(page, tmp_path):
    walked = [(role, *design) for design, role in zip(DESIGNS, cycle(ROLES))]
    factors = ("role", "explanation", "confidence")
    others = [(role, *design) for role in ROLES for design in DESIGNS]
    study = make_hiring(
        hypotheses=[],
        conditions=[
            {"levels": dict(zip(factors, cell, strict=True)), "weight": 0}
            for cell in others
            if cell not in walked
        ],
    )
    page.set_viewport_size(PHONE)
    given, checked = set(), set()
    for number in range(len(walked)):
        page.goto(f"/s/hiring/?PROLIFIC_PID=person{number}&STUDY_ID=any&SESSION_ID=s{number}")
        person = Participant.objects.get(identity__prolific_pid=f"person{number}")
        while current := current_page(person):
            cell, kind = current.cell, current.step.kind
            look = kind, {"rating": cell.explanation, "example": cell.confidence}.get(kind)
            if look not in checked:
                assert_accessible(page)
                checked.add(look)
            answers = {item.name: answer(item, number) for item in current.items}
            answers = made_consistent(current, answers)
            where = person.pseudonym, current.step.name, str(current.trial)
            given |= {(*where, *pair) for pair in answers.items()}
            answer_page(page, current, answers)
            person.refresh_from_db()
        back = page.get_by_role("link", name="Back to Prolific").get_attribute("href")
        assert back == COMPLETION_URL + study.prolific_code_completed
    assert_accessible(page)

    call_command("study", "export", "hiring", "--out", str(tmp_path / "out"))

    def exported(name, *columns):
        with (tmp_path / "out" / name).open(encoding="utf-8-sig", newline="") as file:
            return {tuple(row[column] for column in columns) for row in csv.DictReader(file)}

    assert exported("participants.csv", *factors, "status") == {(*c, "completed") for c in walked}
    assert exported("answers.csv", "participant", "step", "trial", "item", "value") == given


def test_every_kind_of_item_works_by_keyboard_alone(page):
    make_survey(*EVERY_KIND)
    page.goto("/s/small/")
    assert_accessible(page)
    for _ in ("invitation", "consent"):
        with page.expect_navigation():
            page.keyboard.press("Tab")
            page.keyboard.press("Enter")
    assert_accessible(page)
    assert page.input_value("[name=slide]") == ""
    keys = "Tab Space Tab ArrowRight Tab Tab Space Tab 2 Tab 1 Tab ArrowRight Tab Tab 7 Tab o k Tab"
    for key in keys.split():
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert dict(Participant.objects.get().answers.values_list("item", "value")) == {
        "consent": "yes",
        "agree": "1",
        "feel": "2",
        "pick": "b",
        "rank": "b|a",
        "slide": "51",
        "count": "7",
        "say": "ok",
    }
    page.get_by_role("link", name="Withdraw").click()
    assert_accessible(page)


def test_errors_are_announced_and_the_other_tasks_are_accessible(page):
    page.set_viewport_size(PHONE)
    page.goto(page_path(walk(arrive(make_survey(*EVERY_KIND)), until="questionnaire")))
    page.eval_on_selector("form", "form => form.noValidate = true")
    go_on(page)
    page.wait_for_selector("[role=alert]:focus")
    assert_accessible(page)

    tasks = (step("rating", questionnaire="end"), step("forced_choice"), step("bias_detection"))
    person = arrive(make_task_study(saved_run(), *tasks, slug="tasks"))
    for task in tasks[1:]:
        page.goto(page_path(walk(person, until=task["name"])))
        page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        assert_accessible(page)


def test_reloading_and_going_back_lose_nothing_and_signals_are_counted(page):
    person = walk(arrive(make_study()), until="check")
    page.goto(page_path(person))
    page.check("[value=a]")
    go_on(page)
    page.check("[name=fair_1][value='5']")
    page.dispatch_event("form", "paste")
    page.reload()
    page.go_back()
    assert page.inner_text("h1") == "Views"
    assert page.is_checked("[name=fair_1][value='5']")

    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    for name in ("fair_2", "trust_1", "trust_2", "alert_1", "alert_2"):
        page.check(f"[name={name}][value='2']")
    go_on(page)
    assert list(person.visits.order_by("pk").values_list("step", "pastes", "tab_leaves")) == [
        ("consent", 0, 0),
        ("check", 0, 0),
        ("views", 1, 1),
    ]


def test_deciding_with_advice_is_accessible(page):
    settings = {"trials": 4, "right_share": 0.75, "points": 10, "bet": 5, "delegate": True}
    task = step("advised_decision", settings=settings)
    person = walk(arrive(make_task_study(saved_run(), task)), until=task["name"])
    page.set_viewport_size(PHONE)
    for stage in (1, 2):
        current = current_page(person)
        assert current.moment.stage == stage
        page.goto(page_path(person))
        assert_accessible(page)
        submit(person, form_for(current))
