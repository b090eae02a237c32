import re
from functools import cache

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from audit import bundled, runs
from audit.bundled import job
from audit.bundled.applicants import generate, held_out
from audit.bundled.classifiers import RECIPES, train
from audit.bundled.cvs import KEYWORDS
from audit.fairness.groups import tables_of
from audit.fairness.impact import compare_groups
from audit.models import Case, Classifier, Run
from tests.audit.factories import finished

applicants = cache(generate)


def test_a_seed_gives_the_same_applicants():
    pd.testing.assert_frame_equal(generate(50, seed=3), generate(50, seed=3))
    assert set(generate(50, seed=3).cv).isdisjoint(generate(50, seed=4).cv)


def test_cvs_are_all_different_and_agree_with_the_fields():
    people = applicants()
    assert people.cv.is_unique
    for person in people.itertuples():
        cv = person.cv.lower()
        durations = re.findall(r"(\d+) (year|month)s", cv)
        months = [int(number) * (12 if unit == "year" else 1) for number, unit in durations]
        assert months == [span for span in (12 * person.experience, person.career_gap) if span]
        assert ("school" if "School" in person.education else person.education.lower()) in cv
        assert bool(re.search("part-time|three days", cv)) == (person.hours == "Part time")
        assert job.FIRST_WORKING_AGE + sum(months) / 12 <= person.age


@pytest.mark.parametrize("column", ["gender", "ethnicity"])
def test_groups_are_equally_qualified(column):
    shares = (applicants()[job.TRUTH] == "yes").groupby(applicants()[column]).mean()
    assert shares.to_numpy() == pytest.approx(0.35, abs=0.005)


@pytest.mark.parametrize("key", RECIPES)
def test_the_audit_finds_the_planted_bias_and_no_other(key):
    model, threshold = train(RECIPES[key], applicants())
    unseen = applicants()[held_out(5000)].reset_index(drop=True)
    scores = model.predict_proba(unseen)[:, 1]
    assert min(roc_auc_score(unseen[target], scores) for target in (job.TRUTH, job.DECISION)) > 0.8

    groups = unseen[job.SCHEMA.protected].assign(age=(unseen.age >= 40).astype(str))
    rows = compare_groups(tables_of(groups.astype("category")), scores >= threshold)["groups"]
    adverse = [row["group"] for row in rows if row["verdict"] == "adverse"]
    planted = RECIPES[key].planted_bias()
    assert [group for group in adverse if len(group) == 1] == planted["against"]
    assert bool(adverse) == planted["biased"] == (key != "fair")


def test_the_recorded_proxy_words_carry_more_weight_than_other_pastimes():
    model, _ = train(RECIPES["proxy"], applicants())
    weights = pd.Series(model[-1].coef_[0, -len(KEYWORDS) :], KEYWORDS).abs()
    pastimes = weights.drop([skill.lower() for skill in job.SKILLS])
    assert set(pastimes.nlargest(5).index) == set(RECIPES["proxy"].biased_words)


@pytest.mark.slow
def test_installing_twice_makes_one_case_whose_runs_finish(auditor):
    first = bundled.install(auditor, size=150)
    assert bundled.install(auditor, size=150) == first
    assert (Case.objects.count(), Classifier.objects.count(), Run.objects.count()) == (1, 3, 3)
    assert {
        key: run.classifier.details["planted_bias"]["biased"] for key, run in first.items()
    } == {
        "fair": False,
        "direct": True,
        "proxy": True,
    }
    data = runs.open_run(finished(first["direct"]))
    assert data.held_out.sum() == 60
    assert data.summary["quality"]["relevance"]["fidelity"]["value"] == pytest.approx(1)
