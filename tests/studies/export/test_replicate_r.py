import subprocess

import pytest

from tests.studies.designs import FACTORS, make_mixed_study
from tests.studies.export.test_replicate import ROLES, claims, recomputed, unpacked
from tests.studies.factories import CONSENT, DEBRIEF, fair_and_biased, make_study, step
from tests.studies.results import simulate
from tests.support import program

pytestmark = [pytest.mark.django_db, pytest.mark.slow]

ROLE = {"name": "role", "levels": [{"name": "applicant"}, {"name": "manager"}]}
KINDS = ("none", "relevance", "prototype")
STYLE = {"name": "style", "within": True, "levels": [{"name": k, "explanation": k} for k in KINDS]}
STYLES = {"a": {"style": "relevance"}, "b": {"style": "none"}}


def in_r(folder):
    """Its exit code, and each line's figure by its name."""
    run = subprocess.run(
        [program("Rscript"), folder / "replicate.R"], capture_output=True, text=True, check=False
    )
    assert "figures recomputed" in run.stdout + run.stderr, run.stderr
    lines = (line.partition("  ") for line in run.stdout.splitlines())
    return run.returncode, {name: figure.strip() for name, _, figure in lines}


def differing(figures):
    return {name: figure for name, figure in figures.items() if "REPORTED" in figure}


def test_r_notices_a_changed_answer_and_nothing_else(tmp_path):
    program("Rscript")
    hypotheses = claims(
        {"outcome": "trust", **ROLES},
        {"outcome": "trust", "margin": 0.8, **ROLES},
        {"outcome": "trust", "margin": 0.8, "term": "explanation"},
        {"outcome": "trust_1", "before": "trust_2"},
        {"outcome": "trust_1", "covariates": ["trust_2"], "term": "explanation:role"},
        {"outcome": "trust", "test": "ranks", "term": "role"},
        {},
    )
    study = make_study(hypotheses=hypotheses)
    simulate(study, 40, "trust role=applicant 2", dropout=0.1)
    study.participants.filter(pk=study.participants.first().pk).update(excluded="A bot")
    unpacked(study, tmp_path)
    answers = tmp_path / "data" / "answers.csv"
    answers.write_text(answers.read_text().replace("fair_1,4,", "fair_1,7,"))

    code, figures = in_r(tmp_path)
    assert {name for name in differing(figures) if not name.startswith("fairness")} == set()
    assert {"fairness: alpha", "fairness, explanation:role: p"} <= differing(figures).keys()
    assert (code, figures["H1: verdict"]) == (1, "contradicted")
    assert {f"H{n} without exclusions: p" for n in range(1, 6)} <= figures.keys()


def test_r_agrees_on_a_mixed_design_and_its_mixed_models(tmp_path):
    program("Rscript")
    hypotheses = claims(
        {"outcome": "fairness", "term": "style"},
        {"outcome": "fairness", "term": "role:style", "covariates": ["pick_followed"]},
        {"outcome": "fairness", **STYLES},
        {"outcome": "fairness", "test": "mixed", **STYLES},
        {"outcome": "fairness", "test": "mixed", "term": "candidate_selected:style"},
        {"outcome": "pick_followed", "test": "mixed", "term": "role"},
    )
    rate = step("rating", questionnaire="views", per="style", settings={"trials": 2})
    pick = step("advised_decision", name="pick", settings={"trials": 4, "own_first": False})
    study = make_study(
        run=fair_and_biased()["fair"].pk,
        stimuli={"pool": 16},
        factors=[ROLE, STYLE],
        steps=[CONSENT, rate, pick, DEBRIEF],
        hypotheses=hypotheses,
    )
    simulate(study, 48, "fairness style=relevance 1")
    unpacked(study, tmp_path)

    code, figures = in_r(tmp_path)
    assert (code, differing(figures)) == (0, {})
    assert {"fairness, role:style: corrected_p", "H2: F", "H4: F", "H5: F", "H6: F"} <= set(figures)
    assert [figures[f"H{n}: verdict"] for n in (1, 3, 4)] == ["supported"] * 3


def test_both_scripts_take_a_blocks_own_covariate_whatever_its_factor_is_called(tmp_path):
    program("Rscript")
    sides = {"a": {"own": "long"}, "b": {"own": "short"}}
    tests = {"held": {"outcome": "fairness", "test": "mixed", "covariates": ["trust"], **sides}}
    asked = [step("questionnaire", name=q, questionnaire=q, per="own") for q in ("fair", "trust")]
    factors = [FACTORS[1] | {"name": "own"}]
    study = make_mixed_study(tests=tests, factors=factors, steps=[CONSENT, *asked, DEBRIEF])
    simulate(study, 24, "trust own=long 1")
    assert "held: F" in recomputed(unpacked(study, tmp_path))

    code, figures = in_r(tmp_path)
    assert (code, differing(figures)) == (0, {})
    assert "held: F" in figures


def test_r_needs_no_sphericity_correction_for_two_levels(tmp_path):
    program("Rscript")
    role, style = FACTORS
    factors = [role, style | {"levels": style["levels"][:2]}]
    tests = {"within": {"outcome": "fairness", "term": "style"}}
    study = make_mixed_study(tests=tests, factors=factors)
    simulate(study, 16)
    unpacked(study, tmp_path)

    code, figures = in_r(tmp_path)
    assert (code, differing(figures)) == (0, {})
    assert float(figures["within: test_p"]) > 0
