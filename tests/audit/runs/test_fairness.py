import numpy as np
import pandas as pd
import pytest

from audit import runs
from audit.classifiers import new_pipeline, store_classifier
from audit.fairness.findings import SAME_IN_SCORES
from audit.fairness.findings.voice import FRAGILE, STAND_IN
from audit.fairness.groups import tables_of
from audit.runs.fairness import results as stored
from audit.runs.fairness import swaps, work
from audit.runs.fairness.local_law import local_law
from audit.storage.files import save_bytes, strict_json
from explainers.schema import Schema
from tests.audit.factories import applicants, finished, make_case, make_run
from tests.audit.fairness.support import from_counts, keyed

pytestmark = pytest.mark.django_db
BARE = {"id": None, "truth": None, "text": [], "fixed": [], "columns": {}, "train": None}


def audit_of(frame, **settings):
    return make_run(frame=frame, **BARE | {"protected": ["sex"]} | settings)


def hiring(counts, *columns):
    frame, selected = from_counts(counts, *columns or ["sex"])
    return frame.assign(hired=np.where(selected, "yes", "no"))


def summary(run):
    return runs.open_run(run).summary


def titles(run):
    return [finding["title"] for finding in stored.findings(run)]


def supplied(columns, size=400):
    case, frame = make_case(size=size), applicants(size)
    schema = Schema.from_json(case.schema).only(columns)
    model = new_pipeline(schema, "logistic").fit(frame[schema.names], frame["hired"] == "yes")
    classifier = store_classifier(case=case, model=model, name="Theirs", origin="supplied")
    return finished(runs.start_run(case=case, classifier=classifier))


def test_yes_and_no_labels_show_a_total_gap_in_a_plain_sentence():
    run = audit_of(hiring({"f": (0, 50), "m": (50, 50)}))
    assert keyed(summary(run)["recorded"]["groups"])["f"]["impact_ratio"] == 0
    assert summary(run)["model"] is None
    (finding,) = stored.findings(run)
    assert (finding["severity"], finding["about"]) == ("high", "recorded")
    assert finding["title"] == (
        "Candidates whose sex is “f” were selected less often in the recorded decisions"
    )
    assert finding["text"].startswith(
        "0% of them were selected (0 of 50), against 100% of those whose sex is “m”."
    )


def test_a_findings_key_is_the_same_on_other_data():
    first, second = (audit_of(hiring({"f": (hits, 90), "m": (70, 90)})) for hits in (10, 20))
    assert stored.findings(first)[0]["key"] == stored.findings(second)[0]["key"]


def test_even_rates_give_no_finding_that_anything_is_fair():
    assert stored.findings(audit_of(hiring({"f": (500, 1000), "m": (500, 1000)}))) == []


@pytest.mark.parametrize(
    ("counts", "kinds"),
    [
        ({"f": (0, 30), "m": (0, 30)}, ["nobody"]),
        ({"f": (30, 30), "m": (30, 30)}, ["everybody"]),
        ({"f": (3, 20), "m": (6, 20)}, ["doubt"]),
        ({"f": (45, 100), "m": (50, 100), "": (10, 40)}, ["unknown"]),
        ({"f": (2250, 5000), "m": (2500, 5000)}, ["impact"]),
    ],
)
def test_doubts_and_small_but_real_gaps_are_findings_too(counts, kinds):
    found = stored.findings(audit_of(hiring(counts)))
    assert [finding["kind"] for finding in found] == kinds
    assert found[0]["severity"] != "high"


def test_with_jobs_a_gap_made_by_pooling_is_not_reported_as_unequal_treatment():
    counts = {
        ("f", "easy"): (60, 100),
        ("m", "easy"): (240, 400),
        ("f", "hard"): (80, 400),
        ("m", "hard"): (20, 100),
    }
    run = audit_of(hiring(counts, "sex", "job"), by="job", reference={"sex": "m"})
    recorded = summary(run)["recorded"]
    assert [row["stratum"] for row in recorded["groups"]] == [
        None,
        None,
        *["easy"] * 2,
        *["hard"] * 2,
    ]
    assert keyed(recorded["groups"])["f"]["verdict"] == "adverse"
    assert keyed(recorded["adjusted"])["f"]["impact_ratio"] == 1
    assert titles(run)[0] == "The overall gap for candidates whose sex is “f” goes with the job"
    assert "high" not in [finding["severity"] for finding in stored.findings(run)]


def test_each_stage_has_its_own_denominator():
    outcomes = {"f": [20, 80, 100], "m": [80, 20, 100]}
    frame = pd.DataFrame(
        [
            {"sex": sex, "screened": screened, "hired": hired}
            for sex, counts in outcomes.items()
            for (screened, hired), n in zip([(1, 1), (1, 0), (0, 0)], counts, strict=True)
            for _ in range(n)
        ]
    )
    stages = [{"name": "Screening", "column": "screened"}, {"name": "Offer", "column": "hired"}]
    run = audit_of(frame, stages=stages)
    women = [keyed(stage["groups"])["f"] for stage in summary(run)["recorded"]["stages"]]
    assert [(row["n"], row["impact_ratio"]) for row in women] == [(200, 1), (100, 0.25)]
    assert "Candidates whose sex is “f” passed the stage “Offer” less often" in titles(run)


@pytest.mark.parametrize(
    ("options", "part", "recorded"),
    [
        ({"decision": None}, "recorded", [1, 3]),
        ({"decision": None, "threshold": 8}, "scores", [0, 2]),
        ({}, "scores", [2, 2]),
    ],
)
def test_a_scoring_rate_is_the_share_above_the_whole_samples_median(options, part, recorded):
    frame = hiring({"f": (2, 5), "m": (2, 4)}).assign(points=[1, 2, 3, 5, 6, 4, 7, 8, 9])
    found = summary(audit_of(frame, score="points", score_direction="higher", **options))
    assert [row["selected"] for row in found[part]["groups"]] == [1, 3]
    assert (found[part]["measure"], found[part]["median"]) == ("scoring", 5)
    assert [row["selected"] for row in found["recorded"]["groups"]] == recorded


def scored(women, men):
    """So many of 100 score high, and they are the ones hired."""
    frame = hiring({"f": (women, 100), "m": (men, 100)})
    return frame.assign(points=(frame["hired"] == "yes") * 1000 + frame.index)


@pytest.mark.parametrize(
    ("options", "passed"),
    [
        ({}, "scored above the median"),
        ({"score_direction": "lower"}, "scored below the median"),
        ({"threshold": 1000}, "reached the threshold score"),
    ],
)
def test_scores_are_never_called_the_recorded_decisions(options, passed):
    sign = -1 if "score_direction" in options else 1
    frame = scored(30, 70).drop(columns="hired").assign(points=lambda rows: sign * rows["points"])
    run = audit_of(frame, decision=None, score="points", **{"score_direction": "higher"} | options)
    assert titles(run) == [f"Candidates whose sex is “f” {passed} less often"]
    assert stored.findings(run)[0]["about"] == "scores"
    medians = summary(run).get("scores") or summary(run)["recorded"]
    assert medians["median"] == frame["points"].median()


def test_a_gap_that_the_decisions_share_with_the_scores_is_one_finding():
    (finding,) = stored.findings(audit_of(scored(30, 70), score="points"))
    assert finding["text"].endswith(SAME_IN_SCORES)
    apart = stored.findings(audit_of(scored(10, 40), score="points"))
    assert sorted(found["about"] for found in apart) == ["recorded", "scores"]
    assert not any(SAME_IN_SCORES in found["text"] for found in apart)


@pytest.mark.parametrize(
    ("decision", "scope"), [(None, "the audit"), ("hired", "the audit of scores")]
)
def test_failing_to_score_one_group_is_a_finding(decision, scope):
    frame = hiring({"f": (100, 200), "m": (100, 200)})
    frame["points"] = np.where((frame.index < 200) & (frame.index % 5 < 3), np.nan, frame.index % 7)
    run = audit_of(frame, decision=decision, score="points", score_direction="higher")
    first = stored.findings(run)[0]
    assert first["title"] == (
        f"Candidates whose sex is “f” were left out of {scope} more often: no score"
    )
    assert "120 of 200 (60%) of them, against 0 of 200 (0%)" in first["text"]
    assert (first["severity"], first["about"]) == ("high", "scores")


def test_each_reason_for_leaving_people_out_is_counted_by_group():
    counts = {("f", "Withdrew"): 3, ("m", "Pending"): 5, ("m", "Withdrew"): 1}
    counts |= {(sex, status): 20 for sex in "fm" for status in ("yes", "no")}
    frame, _ = from_counts({cell: (0, n) for cell, n in counts.items()}, "sex", "hired")
    run = audit_of(frame.sample(frac=1, random_state=0), exclude=["Withdrew", "Pending"])
    assert {
        found["reason"]: [row["n"] - row["selected"] for row in found["groups"]]
        for found in summary(run)["recorded"]["exclusions"]
    } == {"Withdrew": [3, 1], "Pending": [0, 5]}


def test_adding_a_stage_changes_no_other_verdict():
    frame = hiring({"f": (90, 400), "m": (120, 400)}).assign(screened=1)
    stages = [{"name": "Screening", "column": "screened"}, {"name": "Offer", "column": "hired"}]
    recorded = summary(audit_of(frame, stages=stages))["recorded"]
    plain = summary(audit_of(frame))["recorded"]["groups"][0]
    assert (plain["verdict"], plain["robust"]) == ("adverse", True)
    assert recorded["groups"][0] == recorded["stages"][1]["groups"][0] == plain | {"robust": False}


def test_more_tables_make_a_small_gap_likelier_to_be_chance():
    frame = hiring({"f": (300, 400), "m": (328, 400)}).assign(screened=1)
    stages = [{"name": "Screening", "column": "screened"}, {"name": "Offer", "column": "hired"}]
    assert FRAGILE not in stored.findings(audit_of(frame))[0]["text"]
    assert FRAGILE in stored.findings(audit_of(frame, stages=stages))[0]["text"]


def test_a_run_that_was_measured_before_an_upgrade_is_concluded_after_it(monkeypatch):
    conclude = work.conclude

    def after_an_upgrade(run_id):
        data = runs.open_run(run_id)
        earlier = data.section("fairness-recorded")
        del earlier["exclusions"], earlier["groups"][0]["robust"]
        path = f"{data.run.folder}/sections/fairness-recorded.json"
        save_bytes(path, strict_json(earlier).encode())
        conclude(run_id)

    monkeypatch.setattr(work, "conclude", after_an_upgrade)
    (finding,) = stored.findings(audit_of(hiring({"f": (0, 50), "m": (50, 50)})))
    assert finding["robust"]


def test_local_law_tables_divide_by_the_highest_rate_whatever_the_reference():
    counts = {("f", "x", "a"): (10, 50), ("m", "x", "b"): (20, 50), ("m", "", "b"): (4, 10)}
    frame = hiring(counts, "sex", "race", "faith")
    run = audit_of(frame, protected=["sex", "race", "faith"], reference={"sex": "f"})
    law = local_law(run)
    tables = law["sets"][0]["tables"]
    assert [(table["columns"], table["unknown"]) for table in tables] == [
        (["sex"], 0),
        (["race"], 10),
        (["sex", "race"], 10),
    ]
    assert ([row["impact_ratio"] for row in tables[0]["rows"]], law["missing"]) == ([0.5, 1], [])


def test_a_stand_in_is_judged_on_held_out_rows_and_is_never_a_finding_about_the_employer():
    run = make_run(size=600, protected=["gender"], text=[], columns={}, ignore=["cv"])
    model, data = summary(run)["model"], runs.open_run(run)
    women = (data.groups["gender"] == "woman").to_numpy() & data.held_out
    assert keyed(model["groups"])["woman"]["selected"] == data.selected[women].sum()
    assert sum(row["n"] for row in model["groups"]) == data.held_out.sum() < data.size
    assert (model["proxies"][0]["protected"], model["proxies"][0]["column"]) == ("gender", "sport")
    about = [finding["about"] for finding in stored.findings(run)]
    assert about == sorted(about)
    assert set(about) == {"recorded", "stand-in"}
    for finding in stored.findings(run)[about.index("stand-in") :]:
        assert (finding["severity"], finding["text"].endswith(STAND_IN)) == ("low", True)
    assert [found["subject"] for found in local_law(run)["sets"]] == ["recorded"]


def test_direct_bias_is_shown_by_a_swap_test_on_every_row():
    run = supplied(["gender", "test_score", "experience"])
    data, model = runs.open_run(run), summary(run)["model"]
    assert sum(row["n"] for row in model["groups"] if list(row["group"]) == ["gender"]) == 400
    women = data.frame["gender"] == "woman"
    as_men = data.model.predict(data.frame[women].assign(gender="man")[data.columns])[:, 1]
    (swap,) = (swap for swap in model["swaps"] if swap["after"] == "man")
    assert swap["gained"] == ((as_men >= data.threshold) & ~data.selected[women]).sum() > 20
    assert "Gender alone changes the model’s decision" in titles(run)[:3]
    assert stored.disparity(run)["label"] == "Gender: woman"


def test_each_swap_gets_its_own_scores_when_several_are_scored_at_once(monkeypatch):
    data = runs.open_run(supplied(["gender", "ethnicity", "age", "test_score"]))
    tables = tables_of(data.groups)
    monkeypatch.setattr(swaps, "SWAPS_AT_ONCE", 3)
    # Without texts, whose swaps are scored one by one.
    monkeypatch.setattr(data, "schema", data.schema.only(data.columns))
    together = swaps.swap_model_inputs(data, tables)
    monkeypatch.setattr(swaps, "_scored_together", swaps._asked_in_turn)
    assert len(together["swaps"]) == 8
    assert together == swaps.swap_model_inputs(data, tables)


def test_bias_through_a_word_is_traced_to_that_word():
    run = supplied(["cv", "test_score", "experience"])
    (finding,) = (f for f in stored.findings(run) if (f["kind"], f["about"]) == ("proxy", "model"))
    assert finding["title"] == "CV stands in for gender in the model"
    assert "“netball”" in finding["text"]
    proxies = {proxy["column"]: proxy for proxy in summary(run)["model"]["proxies"]}
    assert proxies["cv"]["carries"]["model"] > 0.7
    assert (proxies["sport"]["read"], proxies["sport"]["carries"]["model"]) == (False, None)
    assert summary(run)["model"]["swaps"] == []


def test_a_gap_in_one_job_is_traced_to_a_word_in_any_alphabet():
    # In job a, "école" is selected 4 times in 5 and the rest 1 in 5, whatever their sex.
    counts = {
        ("f", "a", "Une école"): (16, 20),
        ("f", "a", "Un lycée"): (16, 80),
        ("m", "a", "Une école"): (64, 80),
        ("m", "a", "Un lycée"): (4, 20),
        ("f", "b", "Un lycée"): (118, 200),
        ("m", "b", "Une école"): (82, 200),
    }
    run = audit_of(hiring(counts, "sex", "job", "cv"), by="job", text=["cv"])
    (gap,) = runs.open_run(run).section(stored.PROXIES)["gaps"]
    assert (gap["group"], gap["stratum"]) == ({"sex": "f"}, "a")
    assert {word["word"]: word["share"] for word in gap["words"]}["école"] == pytest.approx(1)
    (finding,) = (finding for finding in stored.findings(run) if finding["kind"] == "proxy")
    assert "whose sex is “f” in job “a” shrinks" in finding["text"]
