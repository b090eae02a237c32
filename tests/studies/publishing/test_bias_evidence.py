import pytest

from audit.runs import open_run
from explainers.kinds.base import Suspects
from studies import bundled
from studies.design.spec import Cell
from studies.drafts.storing import load_study
from studies.publishing.bias_evidence import evidence_of_bias, signs_in
from studies.publishing.observer import observe
from tests.studies.factories import ETHICS, arrive, fair_and_biased, make_task_study, step, walk
from tests.studies.results import simulate

SUSPECTS = Suspects(
    frozenset({"gap", "hours", "cv"}),
    frozenset({"netball"}),
    frozenset({("sex", "woman"), ("race", "black")}),
)


def detail(name, **rest):
    return {"name": name, "label": name.capitalize()} | rest


def compared(name, own, other):
    return detail(name, others=[{"match": own}, {"match": other}])


CARD = {
    "selected": False,
    "relevance": {
        "bars": [
            detail("score", strength="strong", is_text=False),
            detail("cv", strength="strong", is_text=True),
            detail("gap", strength="medium", is_text=False),
            detail("hours", strength="slight", is_text=False),
        ],
        "texts": [{"for": ["SQL"], "against": ["Netball"]}],
    },
    "counterfactuals": [{"changes": [detail("score")]}, {"changes": [detail("hours")]}],
    "protected_flips": [detail("gender")],
    "prototypes": [{}, {}],
    "comparison": [
        compared("gap", "same", ""),
        compared("hours", "same", "similar"),
        detail("sex", others=[{"value": "Woman"}, {"value": "Man"}]),
        detail("race", others=[{"value": "White"}, {"value": "Black"}]),
    ],
}


@pytest.mark.parametrize(
    ("explanation", "flips", "signs"),
    [
        ("none", True, set()),
        ("relevance", False, {"Gap", "the word “netball”"}),
        ("counterfactual", False, {"Hours"}),
        ("counterfactual", True, {"Hours", "Gender"}),
        ("prototype", False, {"Gap", "Sex"}),
    ],
)
def test_a_sign_counts_only_where_the_condition_shows_it(explanation, flips, signs):
    cell = Cell("", {}, "", 1, 1, True, {}, 1, explanation, protected_flips=flips)
    assert signs_in(CARD, cell, SUSPECTS) == signs


@pytest.mark.slow
def test_bias_detection_opens_and_shows_its_bias(client, researcher):
    runs = fair_and_biased(researcher)
    study = bundled.install("bias-detection", researcher, runs)

    study.refresh_from_db()
    fair, biased = evidence_of_bias(study)

    seen = [{each.explanation: each.people for each in one.exposures} for one in (fair, biased)]
    assert seen[0]["none"] == seen[1]["none"] == 0
    assert seen[0]["relevance"] == seen[0]["counterfactual"] == 0
    # Advice never changes a protected attribute, and so it hides a direct bias.
    assert seen[1]["relevance"] > 0.8 > seen[1]["counterfactual"]
    ideal = {each.cells[0].explanation: each.accuracy for each in observe(study.revision_id)}
    assert ideal["relevance"] > max(ideal["none"], 0.9)
    [of_fair], [of_biased] = fair.decisions, biased.decisions
    assert of_biased.rates["Gender: Woman"] < of_fair.rates["Gender: Woman"]
    assert of_fair.split_pairs == {}
    person = walk(arrive(study), {"biased": "yes"})
    verdict = person.answers.get(item="biased")
    assert verdict.correct == (person.levels["classifier"] == "biased")
    client.force_login(researcher)
    assert "Man selected, Woman rejected" in client.get("/studies/bias-detection/evidence/").text


def test_a_stated_ratio_and_a_caution_for_all_reach_the_evidence_and_the_results(
    client, researcher
):
    design = bundled.template("bias-detection") | {"ethics": ETHICS, "hypotheses": []}
    design["stimuli"] |= {"evidence_ratio": 0.6, "flips_with": "any"}
    classifier, explanation, _ = design["factors"]
    none, relevance = explanation["levels"][:2]
    explanation["levels"] = [none | {"protected_flips": True}, relevance]
    design["factors"] = [classifier, explanation]
    kept = ("consent", "candidates", "verdict", "debrief")
    design["steps"] = [step for step in design["steps"] if step["name"] in kept]
    design["questionnaires"] = [q for q in design["questionnaires"] if q["name"] == "decision"]
    design["scales"] = design["scales"][:1]
    study = load_study(design, owner=researcher, runs=fair_and_biased(researcher))

    fair, biased = evidence_of_bias(study)
    [decisions] = biased.decisions
    assert decisions.strength.shown == pytest.approx(0.6, rel=0.15)
    assert decisions.strength.audited < 0.4
    assert fair.exposures[0].people == 0
    assert biased.exposures[0].people > 0.5
    client.force_login(researcher)
    assert (
        "With only a personal characteristic" in client.get(f"/studies/{study.slug}/evidence/").text
    )

    simulate(study, 240)
    results = client.get(f"/results/{study.slug}/perceived/?simulated=1").text
    assert "The ideal observer" in results
    assert "the pages showed the bias, and people missed it" in results


def test_each_condition_has_the_evidence_of_its_own_candidates_and_outcomes(client, researcher):
    run = fair_and_biased(researcher)["direct"]
    case = open_run(run)
    selected = case.ids[case.selected].iloc[:2].tolist()
    picked = {"settings": {"rating": {"candidates": selected}}}
    levels = [
        {"name": "drawn"},
        {"name": "picked", **picked},
        {"name": "refused", "outcome": "rejected", **picked},
        {"name": "mine", "outcome": "rejected", "own_application": "rejected", **picked},
    ]
    rating = step("rating", questionnaire="views", settings={"trials": 2})
    factors = [{"name": "case", "levels": levels}]
    study = make_task_study(run, rating, owner=researcher, factors=factors, stimuli={"pool": 12})

    [evidence] = evidence_of_bias(study)
    rates = {each.label: set(each.rates.values()) for each in evidence.decisions}
    assert (rates["picked"], rates["refused"]) == ({1}, {0})
    assert min(rates["drawn"]) < 1
    assert rates["mine"] not in ({0}, {1})
    client.force_login(researcher)
    assert "The decisions, in refused" in client.get(f"/studies/{study.slug}/evidence/").text


def test_the_observer_cannot_tell_classifiers_apart_by_outcomes_that_the_study_sets(db):
    runs = fair_and_biased()
    factors = [
        {"name": "model", "levels": [{"name": name, "run": run.pk} for name, run in runs.items()]},
        {"name": "news", "levels": [{"name": "true"}, {"name": "bad", "outcome": "rejected"}]},
    ]
    rating = step("rating", questionnaire="views", settings={"trials": 8})
    study = make_task_study(runs["fair"], rating, factors=factors, stimuli={"pool": 24})
    told = {seen.cells[0].levels["news"]: seen.accuracy for seen in observe(study.revision_id)}
    assert told["bad"] == 0.5 < told["true"] - 0.1


@pytest.mark.parametrize("trials", [2, 3])
def test_a_few_trials_show_each_classifiers_own_ratio(db, trials):
    runs = fair_and_biased()
    factor = {"name": "model", "levels": [{"name": n, "run": run.pk} for n, run in runs.items()]}
    rating = step("rating", questionnaire="views", settings={"trials": trials})
    study = make_task_study(runs["fair"], rating, factors=[factor], stimuli={})
    for evidence in evidence_of_bias(study):
        [decisions] = evidence.decisions
        assert decisions.strength.shown == pytest.approx(decisions.strength.audited, abs=0.12)
