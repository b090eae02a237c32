import json
import re

import pytest
from playwright.sync_api import expect

from audit import bundled as case
from audit import jobs
from audit.models import Batch, Run
from audit.runs import retraining
from audit.runs.feedback import Feedback
from explainers.errors import InputError
from frontend.results.sections import sections_of
from studies import bundled
from studies.analysis.dataset import load_dataset
from studies.analysis.improvement import rounds_table
from studies.analysis.sections import analyse
from studies.drafts.storing import load_study
from studies.flow.links import page_path
from studies.flow.pages import current_page
from studies.flow.submission import submit
from studies.publishing.freezing import open_study
from studies.rehearsal.scenario import Scenario
from studies.rehearsal.simulation import rehearse
from tests.audit.factories import make_run
from tests.audit.saved_run import saved_runs
from tests.frontend.participant.browsing import PHONE, answer_page, assert_accessible
from tests.studies.factories import ETHICS, arrive, bundled_runs, form_for, walk

PROXIES = ("career_gap", "district", "hours")
WORDS = ("caribbean", "football", "netball", "rugby", "women")
MENDED = Feedback(PROXIES, tuple(("cv", word) for word in WORDS))


def proxy_run(size):
    runs = case.install(None, size=size)
    for unused in ("fair", "direct"):
        jobs.cancel(runs[unused].batch)
    return runs["proxy"]


def small_proxy():
    return bundled_runs(300, "proxy")


@pytest.fixture
def study(researcher):
    return bundled.install("model-improvement", researcher, saved_runs(small_proxy, researcher))


def work():
    for batch in Batch.objects.filter(state="running"):
        jobs.finish(batch)


def test_each_kind_of_feedback_moves_the_model_as_it_should(db):
    data = retraining.open_run(proxy_run(1500))
    original, mended = (retraining.outcome(data, given) for given in (Feedback(), MENDED))
    unseen = data.groups[data.held_out].assign(selected=data.selected[data.held_out])
    rates = [unseen.groupby(name, observed=True).selected.mean() for name in data.groups]
    assert original["accuracy"] == (data.selected == data.truth)[data.held_out].mean()
    assert original["impact_ratio"] == pytest.approx(min(r.min() / r.max() for r in rates))

    assert [mended["reliance"][name] for name in PROXIES] == [0, 0, 0]
    assert mended["accuracy"] > original["accuracy"]
    assert original["impact_ratio"] < 0.65 < 0.8 < mended["impact_ratio"]
    harmed = retraining.outcome(data, Feedback(("education", "experience", "test_score")))
    assert harmed["accuracy"] < original["accuracy"] - 0.03

    wronged = ((data.truth == 1) & ~data.recorded & ~data.held_out).nonzero()[0][:8].tolist()
    more = (("ethnicity", "Black"), ("gender", "Woman"))
    for given in (Feedback(relabelled=tuple(wronged)), Feedback(groups=more)):
        assert retraining.outcome(data, given)["impact_ratio"] > original["impact_ratio"]


def test_only_a_model_that_was_trained_here_is_retrained(db):
    run = make_run(size=60, train="boosting", text=[], ignore=["cv"], columns={})
    assert (
        retraining.outcome(retraining.open_run(run), Feedback(("sport",)))["reliance"]["sport"] == 0
    )
    run.classifier.details = {}
    run.classifier.save()
    with pytest.raises(InputError, match="not trained here"):
        retraining.Workshop(retraining.open_run(Run.objects.get(pk=run.pk)))


def test_the_analysis_measures_each_persons_rounds(study, django_assert_max_num_queries):
    nothing = {
        f"{step}_{part}": []
        for step in ("first", "second")
        for part in ("columns", "words", "groups")
    }
    finder = nothing | {"first_columns": ["district", "hours"], "second_columns": ["career_gap"]}
    finder |= {"first_trust": "2", "first_result_trust": "5"}
    ticker = nothing | {"first_columns": ["district", "education", "test_score"]}
    for answers in (finder, ticker):
        person = arrive(study)
        for step in ("first_wait", "second_wait"):
            walk(person, answers, until=step)
            work()
        assert walk(person, answers).status == "completed"
    stored = len(list(Batch.objects.filter(label__startswith="For participant")))
    data = load_dataset(study).analysed
    with django_assert_max_num_queries(1):
        table = rounds_table(data)
    offers = study.revision.material["steps"]["first"][str(study.run_id)]
    planted = sum(offer["planted"] for offer in (*offers["columns"], *offers["words"]))
    assert stored == len(table) == 4
    assert table.flaw_found.tolist() == [True, True, False, False]
    assert (table.flaw_marked * planted).tolist() == pytest.approx([2, 3, 1, 1])
    assert table.trust_change[0] == 3
    assert table.trust_before[1] == table.trust_after[0] == 5
    assert table.accuracy[1] > table.accuracy[3]

    rehearse(study, Scenario(12))
    analysis = analyse(load_dataset(study, simulated=True))
    json.dumps(analysis, allow_nan=False)
    assert [found["step"] for found in analysis["improvement"]] == ["first", "second"]
    [section] = [s for s in sections_of(analysis) if s.anchor == "improvement"]
    assert "Found the flaw" in "".join(map(str, section.blocks))


def test_when_retraining_fails_people_go_on_and_are_not_asked_about_it(study):
    person = walk(arrive(study), until="first_wait")
    jobs.cancel(Batch.objects.get(state="running"))
    result = current_page(walk(person, until="first_result"))
    assert (result.items, result.content.panels) == ([], ())
    assert "not ready" in result.content.notice


def test_each_page_asks_what_fits_and_nothing_points_to_the_flaw(study):
    person, asked, texts = walk(arrive(study), until="first"), [], []
    while (page := current_page(person)).step.name != "second_wait":
        asked.append([item.name for item in page.items])
        texts.append(page.text)
        submit(person, form_for(page, {"first_columns": ["cv"]}))
        work()
    assert asked == [
        ["first_trust", "first_columns", "first_words"],
        ["first_label_1", "first_label_2", "first_label_3"],
        [],
        ["first_result_trust"],
        ["second_columns"],
        ["second_label_1", "second_label_2", "second_groups"],
    ]
    assert texts[0] != texts[1] == texts[-1]
    material = study.revision.material["steps"]
    first, second = (material[step][str(study.run_id)]["words"] for step in ("first", "second"))
    telling = retraining.open_run(study.run).section("patterns")["words"]
    assert first == second
    assert len(telling) < len(first) <= 2 * len(telling)


def test_groups_and_figures_are_in_the_studys_language(researcher, client):
    wording = {"Gender": "Geschlecht", "Woman": "Frau"}
    design = bundled.template("model-improvement") | {"ethics": ETHICS, "language": "de"}
    runs = saved_runs(small_proxy, researcher)
    study = load_study(design | {"stimuli": {"wording": wording}}, owner=researcher, runs=runs)
    open_study(study)
    person = walk(arrive(study), until="first_wait")
    reloading = '<noscript><meta http-equiv="refresh"'
    assert reloading in client.get(page_path(person)).text
    work()
    assert reloading not in client.get(page_path(person)).text
    assert re.search(r"<dd>\d+,\d%", client.get(page_path(walk(person, until="second"))).text)
    submit(person, form_for(current_page(person)))
    assert "Geschlecht: Frau" in client.get(page_path(person)).text


def test_every_condition_in_a_browser(study, page):
    page.set_viewport_size(PHONE)
    conditions = set()
    for number in range(6):
        person = arrive(study)
        conditions.add(person.condition)
        page.goto(page_path(walk(person, until="first")))
        while current := current_page(person):
            if current.step.kind == "retrained":
                expect(page.get_by_text("Right decisions on new applicants")).to_be_visible()
            if not number and current.step.name in ("first", "first_result"):
                assert_accessible(page)
            assert "planted" not in page.content()
            if current.step.kind != "waiting":
                answer_page(page, current)
            elif not number:
                assert_accessible(page)
                # The page goes on by itself once the job is done, which takes it a second.
                work()
                expect(page.locator("#waiting")).to_have_count(0, timeout=30_000)
            else:
                page.goto("about:blank")
                work()
                page.goto(page_path(person))
                answer_page(page, current)
            person.refresh_from_db()
        assert person.status == "completed"
    assert len(conditions) == 6
