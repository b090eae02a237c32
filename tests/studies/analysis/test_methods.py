"""Each method, from a study's design through a rehearsal to the report and the bundle."""

from random import Random

import pytest
from django.template.loader import render_to_string

from frontend.results.blocks import TextBlock, leaves
from frontend.results.report import analysis_context
from frontend.results.sections.planned import EITHER_WAY, hypotheses
from frontend.results.sections.scales import scales
from studies.analysis.dataset import load_dataset
from studies.checks.testability import plan_flaws
from studies.drafts.storing import design_of
from studies.export.wide import wide_table
from studies.flow.pages import current_page
from studies.flow.submission import submit
from studies.publishing.preregistration import preregistration_of
from studies.rehearsal.built_in import LINK
from tests.audit.saved_run import saved_run
from tests.studies.designs import (
    GENDERS,
    OF_PEOPLE,
    OF_TRIALS,
    ROLES,
    STYLES,
    claims,
    make_mixed_study,
    make_rated_study,
)
from tests.studies.export.test_replicate import recomputed, unpacked
from tests.studies.factories import (
    CONSENT,
    DEBRIEF,
    arrive,
    form_for,
    make_study,
    make_task_study,
    step,
)
from tests.studies.results import analysed, simulate, take_part

pytestmark = pytest.mark.django_db


def planned(analysis):
    return {row["name"]: row for row in analysis["hypotheses"]["planned"]}


def verdicts(analysis):
    return {name: row["verdict"] for name, row in planned(analysis).items()}


def sentences(analysis):
    blocks = leaves(hypotheses(analysis))
    return {name: block.text for name, block in blocks if isinstance(block, TextBlock)}


def power(rehearsal):
    return {row["test"].partition(": A claim.")[0]: row["value"] for row in rehearsal.power}


def test_a_contrast_counts_the_people_whom_its_degrees_of_freedom_come_from():
    roles = [{"name": "role", "levels": [{"name": name} for name in "abc"]}]
    sides = {"a": {"role": "a"}, "b": {"role": "b"}, "covariates": ["trust"]}
    claim = {"name": "H1", "text": "A claim.", "outcome": "fairness", **sides}
    study = make_study(factors=roles, hypotheses=[claim])
    simulate(study, 24)
    analysis = analysed(study, simulated=True)
    # Three means and a slope are estimated.
    assert planned(analysis)["H1"]["df"] == analysis["analysed"] - 4
    assert f"over {analysis['analysed']} people" in sentences(analysis)["H1"]


def test_a_rehearsal_says_which_claims_rest_on_its_correlated_scores():
    tests = {"slope": {"term": "trust"}, "moderated": {"term": "role:trust"}, "plain": ROLES}
    stated = [{"name": n, "text": "So.", "outcome": "fairness", **t} for n, t in tests.items()]
    study = make_study(hypotheses=stated)
    rehearsal = simulate(study, 24, repeats=1)
    assert [LINK in row["test"] for row in rehearsal.power] == [True, False, False]
    analysis = analysed(study, simulated=True)
    assert [name for name, text in sentences(analysis).items() if LINK in text] == ["slope"]
    assert LINK not in str(sentences(analysis | {"simulated": False}))
    assert "by up to 0.36" in render_to_string("results/simulated.html", analysis_context(analysis))


@pytest.mark.slow
def test_every_method_finds_its_planted_effect_and_no_other(tmp_path):
    study = make_mixed_study()
    rehearsal = simulate(
        study,
        140,
        "fairness style=long 0.8",
        "trust_before role=manager 0.8",
        "trust_after role=manager 1.8",
        "ease role=manager,trust_before=high 1",
        "ease role=applicant,trust_before=low 1.3",
        "appeal role=manager 1",
        repeats=3,
    )
    analysis = analysed(study, simulated=True)
    expected = dict.fromkeys(OF_PEOPLE, "supported")
    assert verdicts(analysis) == expected | {"crossed": "not supported", "fall": "contradicted"}
    found = power(rehearsal)
    assert {name for name in OF_PEOPLE if found[name] < 0.5} == {"crossed", "fall"}

    fairness = analysis["scales"]["fairness"]
    assert [row["term"] for row in fairness["anova"]] == ["role", "style", "role:style"]
    assert fairness["anova"][1]["corrected_p"] == planned(analysis)["within"]["test_p"]
    [by_trial] = analysis["trial_models"]
    effects = {effect["name"]: effect for effect in by_trial["effects"]}
    assert effects["Style: Long against Short"]["interval"][0] > 0
    titles = {getattr(block, "title", "") for _, block in leaves(scales(analysis))}
    assert {"Mixed analysis of variance", "Sphericity"} <= titles
    said = sentences(analysis)
    assert [EITHER_WAY in said[name] for name in ("within", "crossed", "fall")] == [
        True,
        False,
        False,
    ]
    registered = {claim.name: words for claim, words in preregistration_of(study).hypotheses}
    for name in ("friedman", "wilcoxon", "kruskal", "whitney", "fall", "yes", "choice", "blocks"):
        method = planned(analysis)[name]["method"]
        assert method in registered[name]
        assert said[name].lower().startswith(method.lower())
    again = recomputed(unpacked(study, tmp_path))
    assert {name: again[f"{name}: verdict"] for name in OF_PEOPLE} == verdicts(analysis)


@pytest.mark.slow
def test_a_candidates_attribute_is_a_term_of_linear_and_logistic_mixed_models(tmp_path):
    study = make_rated_study(saved_run())
    shifts = "fairness candidate_gender=man 0.6", "agree candidate_selected=no 1.3"
    rehearsal = simulate(study, 50, *shifts, repeats=2)
    analysis = analysed(study, simulated=True)
    found = {"gender", "overruled"}
    assert {name for name, said in verdicts(analysis).items() if said == "supported"} == found
    assert {name for name in OF_TRIALS if power(rehearsal)[name] == 1} == found
    overruled = planned(analysis)["overruled"]
    assert (overruled["method"], overruled["trials"]) == ("logistic mixed model", 300)
    assert overruled["size"]["interval"][1] < 1
    assert set(overruled["variances"]) >= {"participant", "candidate"}
    assert recomputed(unpacked(study, tmp_path))["gender: F"] > 10


@pytest.mark.parametrize("people", [0, 12])
@pytest.mark.slow
def test_nobody_or_identical_answers_leave_every_hypothesis_untested(people, tmp_path):
    study = make_mixed_study()
    for _ in range(people):
        take_part(study)
    analysis = analysed(study)
    assert set(verdicts(analysis).values()) == {"untested"}
    assert all(sentences(analysis)[name] for name in OF_PEOPLE)
    assert list(scales(analysis))
    assert recomputed(unpacked(study, tmp_path, simulated=False))["rise: verdict"] == "untested"


def test_a_method_that_does_not_suit_the_design_is_refused_before_opening():
    both = {"a": ROLES["a"] | STYLES["a"], "b": ROLES["b"] | STYLES["b"]}
    refused = {
        "not yes or no": {"outcome": "ease", "test": "logistic", **ROLES},
        "several times": {"outcome": "fairness_1", "answer": "7", "test": "logistic", **ROLES},
        "no trials": {"outcome": "ease", "test": "mixed", **ROLES},
        "no answer to it": {"outcome": "appeal", "answer": "maybe", **ROLES},
        "has no options": {"outcome": "trust_after", "test": "choice"},
        "several scores": {"outcome": "ease", "term": "trust_after:trust_before"},
        "do not differ in style": {"outcome": "ease", "term": "style"},
        "both between people and within": {"outcome": "fairness", "test": "ranks", **both},
        "not asked in each block": {"outcome": "fairness", "mediator": "ease", **STYLES},
        "one value for each": {"outcome": "fairness_1", "covariates": ["fairness_2"], **STYLES},
        "the blocks that it compares": {"outcome": "fairness_1", "term": "style:fairness_2"},
        "neither a number": {"outcome": "ease", "covariates": ["appeal"], **ROLES},
        "no attribute": {"outcome": "fairness", "test": "mixed", **GENDERS},
        "no test of equivalence": {"outcome": "fairness", "term": "style", "margin": 0.3},
    }
    study = make_mixed_study(tests=refused, open=False)
    flaws = [
        flaw.message.split(" could never be tested: ") for flaw in plan_flaws(design_of(study))
    ]
    assert [name for name, reason in flaws if name.strip('"') in reason] == [
        f'"{name}"' for name in refused
    ]


def in_blocks(test, **trust):
    """Fairness and then trust, each on a page of its own in every block."""
    fair = step("questionnaire", name="fair", questionnaire="fair", per="style")
    steps = [CONSENT, fair, fair | {"name": "trust", "questionnaire": "trust"} | trust, DEBRIEF]
    return {"tests": {"H1": test}, "steps": steps}


def test_a_mediator_that_some_blocks_lack_is_refused():
    test = {"outcome": "fairness", "mediator": "trust", **STYLES}
    design = in_blocks(test, when={"style": ["short", "long"]})
    [flaw] = plan_flaws(design_of(make_mixed_study(open=False, **design)))
    assert '"trust" is not asked in each block' in flaw.message


def partly_in_blocks(tests, **options):
    """Two questions on fairness in every block, and a third at the end."""
    items = [{"name": f"fairness_{n}", "text": f"Fair ({n})?", "scale": "fairness"} for n in "123"]
    rate = step("questionnaire", name="rate", questionnaire="fair", per="style")
    return make_mixed_study(
        tests=tests,
        steps=[CONSENT, rate, step("questionnaire", name="end", questionnaire="end"), DEBRIEF],
        scales=[{"name": "fairness"}],
        questionnaires=[{"name": "fair", "items": items[:2]}, {"name": "end", "items": items[2:]}],
        **options,
    )


def test_a_scale_that_is_partly_in_blocks_is_tested_on_all_its_questions():
    study = partly_in_blocks({"H1": {"outcome": "fairness", **ROLES}})
    for number in range(16):
        person = arrive(study)
        while page := current_page(person):
            level = 2 + number % 3
            last = level + 3 * (page.cell.levels["role"] == "manager")
            answers = {"fairness_1": level, "fairness_2": level, "fairness_3": last}
            submit(person, form_for(page, {name: str(n) for name, n in answers.items()}))
    analysis = analysed(study)
    applicant, manager = analysis["scales"]["fairness_rate"]["means"][:2]
    in_blocks = manager["mean"] - applicant["mean"]
    assert planned(analysis)["H1"]["difference"] == pytest.approx(in_blocks + 1)
    assert [row["term"] for row in analysis["scales"]["fairness"]["anova"]] == ["role"]
    columns = set(wide_table(load_dataset(study)))
    assert columns & {"fairness_long", "fairness_rate_long"} == {"fairness_rate_long"}


@pytest.mark.parametrize("test", [STYLES, {"term": "role:style"}, {"test": "mixed", **ROLES}])
def test_blocks_and_trials_are_not_compared_by_a_scale_that_they_hold_a_part_of(test):
    study = partly_in_blocks({"H1": {"outcome": "fairness", **test}}, open=False)
    [flaw] = plan_flaws(design_of(study))
    offered = "fairness_rate or fairness_end" if "test" in test else "fairness_rate"
    assert flaw.message.endswith(f"Choose {offered}.")


def test_a_difference_that_the_blocks_covariate_explains_is_gone_once_that_is_held_equal():
    test = {"outcome": "fairness", "test": "mixed", "covariates": ["trust"], **STYLES}
    study, random = make_mixed_study(**in_blocks(test)), Random(1)
    for _ in range(30):
        person = arrive(study)
        while page := current_page(person):
            if page.step.name != "trust":
                trust = random.randint(2, 4) + 2 * (page.cell.levels.get("style") == "long")
            answers = {f"trust_{n}": str(trust) for n in (1, 2)}
            answers |= {f"fairness_{n}": str(trust + random.randint(-1, 1)) for n in (1, 2)}
            submit(person, form_for(page, answers))
    found = planned(analysed(study))["H1"]
    long, short = (side["mean"] for side in found["means"])
    assert long - short == pytest.approx(2, abs=0.5)
    assert (found["difference"], found["verdict"]) == (pytest.approx(0, abs=0.5), "not supported")


def test_a_mixed_contrasts_means_leave_out_a_condition_that_only_one_side_has():
    levels = [{"name": "true"}, {"name": "bad", "outcome": "rejected"}]
    sides = {"a": {"candidate_selected": "yes"}, "b": {"candidate_selected": "no"}}
    study = make_task_study(
        saved_run(),
        step("rating", questionnaire="views"),
        factors=[{"name": "news", "levels": levels}],
        hypotheses=claims({"H1": {"outcome": "fairness", "test": "mixed", **sides}}),
    )
    simulate(study, 20, "fairness news=bad 2")
    found = planned(analysed(study, simulated=True))["H1"]
    selected, rejected = found["means"]
    assert (selected["n"], rejected["n"]) == (20, 20)
    assert selected["mean"] - rejected["mean"] == pytest.approx(found["difference"], abs=0.05)


def test_a_group_that_no_candidate_is_in_is_refused():
    typo = OF_TRIALS["gender"] | {"a": {"candidate_gender": "men"}}
    study = make_rated_study(saved_run(), {"H1": typo}, open=False)
    [flaw] = plan_flaws(design_of(study))
    assert 'no candidate_gender is "men". Choose from man' in flaw.message


@pytest.mark.slow
def test_reliance_is_reported_and_powered_by_the_levels_of_a_within_factor(tmp_path):
    own_first = {"name": "long", "settings": {"decide": {"own_first": True}}}
    style = {"name": "style", "within": True, "levels": [{"name": "short"}, own_first]}
    decide = step(
        "advised_decision", name="decide", per="style", settings={"trials": 4, "own_first": False}
    )
    tests = {
        "blocks": {"outcome": "decide_accuracy", **STYLES},
        "trials": {"outcome": "decide_accuracy", "test": "mixed", **STYLES},
    }
    study = make_task_study(saved_run(), decide, factors=[style], hypotheses=claims(tests))
    rehearsal = simulate(study, 40, "decide style=short -1.2", repeats=2)
    analysis = analysed(study, simulated=True)
    assert verdicts(analysis) == dict.fromkeys(tests, "supported")
    assert (power(rehearsal)["blocks"], power(rehearsal)["trials"]) == (1, 1)
    [reliance] = analysis["reliance"]
    assert [row["label"] for row in reliance["counts"]] == ["Everyone", "Short", "Long"]
    measures = {measure["name"]: measure for measure in reliance["measures"]}
    assert "decide_switched" in measures
    [contrast] = measures["decide_accuracy"]["contrasts"]
    assert contrast["difference"] == pytest.approx(-planned(analysis)["blocks"]["difference"])
    assert recomputed(unpacked(study, tmp_path))["trials: verdict"] == "supported"
