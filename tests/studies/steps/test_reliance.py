from collections import Counter

import pytest

from audit import runs
from explainers.errors import InputError
from studies.flow.links import page_path
from studies.flow.pages import current_page
from studies.flow.places import withdraw
from studies.flow.submission import submit
from tests.audit.saved_run import saved_run
from tests.studies.factories import arrive, form_for, make_task_study, step, walk

pytestmark = pytest.mark.django_db


def reliance_study(run, slug, kind="advised_decision", **settings):
    task = step(kind, name="pick", questionnaire="end", settings=settings)
    return make_task_study(run, task, slug=slug)


def facts_of(page):
    return page.kind.facts(page.moment.material, page.stimuli, page.cell.run)


def test_real_advice_is_right_in_the_set_share_and_comes_after_the_own_decision(client):
    run = saved_run()
    data = runs.open_run(run)
    study = reliance_study(run, "a", trials=10, right_share=0.8, high_stakes_share=0.5)
    people = [walk(arrive(study), until="pick") for _ in range(5)]
    assert len({frozenset(t[0] for t in person.trials["pick"]) for person in people}) == 2

    person, trials = people[0], Counter()
    while page := current_page(person):
        (position,), facts = page.stimuli, facts_of(page)
        assert facts.advice == ("selected" if data.selected[position] else "rejected")
        assert facts.right == (data.selected[position] == data.truth[position])
        html = client.get(page_path(person)).text
        is_advised = page.moment.stage == 2
        assert (f"The model {facts.advice} this" in html) == is_advised
        assert ('class="explanation' in html) == is_advised
        assert ("Your first answer: Reject the applicant" in html) == is_advised
        names = [item.name for item in page.items]
        assert names == (["pick", "remarks"] if is_advised else ["pick_own"])
        trials[facts.right, facts.stakes] += is_advised
        submit(person, form_for(page, {"pick_own": "rejected", "pick": facts.advice}))
    assert trials == {(True, "high"): 4, (True, "low"): 4, (False, "high"): 1, (False, "low"): 1}
    assert person.answers.filter(item="pick", correct=True).count() == 8

    with pytest.raises(InputError, match="needs 0 trials with right advice and 40 with wrong"):
        reliance_study(run, "b", trials=40, right_share=0)


def test_points_follow_decisions_bets_delegation_and_estimates(client):
    run = saved_run()
    settings = {"trials": 4, "right_share": 0.75, "points": 10}
    bets = reliance_study(run, "a", **settings, bet=5, delegate=True, high_stakes_share=1)
    # Four right answers at 50 points; three bets of 2 won, and one lost.
    assert walk(arrive(bets), {"pick_bet": "2"}).points == 4 * 50 + 3 * 2 - 2
    delegating = walk(arrive(bets), {"pick_delegate": "model"})
    assert not delegating.answers.filter(item="pick").exists()
    assert "Your points: 150." in client.get(page_path(delegating)).text
    withdraw(delegating)
    assert delegating.points == 150

    estimates = reliance_study(run, "b", "advised_estimate", **settings | {"points": 100})
    person = walk(arrive(estimates), until="pick")
    assert "The model" not in client.get(page_path(person)).text
    submit(person, form_for(current_page(person), {"pick_own": "30"}))
    page = current_page(person)
    advice = round(100 * runs.open_run(run).probabilities[page.stimuli[0]])
    assert page.items[0].hint == f"The model's estimate: {advice}."
    # Saying 50 is off by a half either way, which earns three quarters.
    assert walk(person, {"pick": "50"}).points == 4 * 75
