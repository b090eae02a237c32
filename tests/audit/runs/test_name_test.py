import json
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import skops.io
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from audit.fairness.name_lists import PUBLIC_NAMES
from audit.models import Run
from audit.runs.fairness import exports
from audit.runs.fairness import results as stored
from audit.runs.fairness.swaps import import_scores, probe_file
from explainers.errors import InputError
from frontend.audits.intake.fields import NamesField
from tests.audit.factories import applicants, make_case, make_run
from tests.service_stand_in import serving

NORTH, SOUTH = ["Astrid", "Bjorn", "Freya", "Leif", "Sven"], ["Ines", "Luca", "Nuno", "Rui", "Teo"]
OWN_LIST = "Name;origin\n" + "".join(
    f"{name};{'north' if name in NORTH else 'south'}\n" for name in NORTH + SOUTH
)


def penalising(frame):
    """Southern names cost 1 in log-odds."""
    words = CountVectorizer(vocabulary=["sql", *map(str.lower, SOUTH)])
    model = make_pipeline(ColumnTransformer([("cv", words, "cv")]), LogisticRegression())
    model.fit(frame[["cv"]], frame["hired"])
    model[-1].coef_, model[-1].intercept_ = np.array([[1.0, *[-1] * 5]]), np.array([-0.5])
    return model


def test_the_command_gives_back_a_planted_penalty(db, tmp_path, admin_client):
    frame = applicants(40)[["gender", "cv", "hired"]]
    frame.to_csv(tmp_path / "cvs.csv", index=False)
    (tmp_path / "names.csv").write_text(OWN_LIST)
    skops.io.dump(penalising(frame), tmp_path / "model.skops")
    call_command(
        *f"audit {tmp_path}/cvs.csv --decision hired --protected gender --text cv".split(),
        *f"--model {tmp_path}/model.skops --out {tmp_path}".split(),
        *f"--name-test CV --names {tmp_path}/names.csv".split(),
    )
    (row,) = json.loads((tmp_path / "audit.json").read_text())["model"]["name_test"]
    knows = frame["cv"].str.contains("SQL").mean()
    assert (row["group"], row["reference"]) == ({"origin": "south"}, {"origin": "north"})
    assert row["effect"] == pytest.approx(knows * -0.244919 + (1 - knows) * -0.195115, abs=1e-5)
    assert row["shortlist"]["effect"] == pytest.approx(-knows)
    title = "The model scores the same application lower under names that suggest “south”"
    assert title in (tmp_path / "report.html").read_text()
    page = admin_client.get(reverse("audits:fairness-swaps", args=[Run.objects.get().pk]))
    assert 'id="model-names"' in page.text
    assert "Astrid" in page.text


def test_a_vendors_probes_carry_the_test(auditor):
    run = make_run(auditor, train=None, size=40, name_test="cv")
    probes = pd.read_csv(BytesIO(probe_file(run)))
    women = [entry["name"] for entry in PUBLIC_NAMES if entry["sex"] == "female"]
    penalty = 8 * probes["cv"].str.split("\n").str[0].isin(women)
    content = probes.assign(score=probes["test_score"] - penalty).to_csv(index=False).encode()
    import_scores(run=run, content=content, name="scores.csv", threshold=60)
    effects = [row["effect"] for row in exports.rows_of(run, "name-test")]
    assert effects[:2] == pytest.approx([0, -8])
    (finding,) = (found for found in stored.findings(run) if found["kind"] == "name")
    assert finding["title"].endswith("lower under names that suggest “female”")


def test_a_vendors_risk_scores_do_not_name_the_wrong_group(auditor, client):
    run = make_run(auditor, train=None, size=150, name_test="cv")
    probes = pd.read_csv(BytesIO(probe_file(run)))
    women = [entry["name"] for entry in PUBLIC_NAMES if entry["sex"] == "female"]
    risk = 100 - probes["test_score"] + 8 * probes["cv"].str.split("\n").str[0].isin(women)
    content = probes.assign(score=risk).to_csv(index=False).encode()
    client.force_login(auditor)

    def post(**more):
        sent = {"file": SimpleUploadedFile("risks.csv", content), "threshold": 40, **more}
        return client.post(reverse("audits:fairness-swaps", args=[run.pk]), sent, follow=True).text

    assert "Say whether higher or lower is better" in post()
    assert "Lower is better, so" in post(direction="lower")
    (finding,) = (found for found in stored.findings(run) if found["kind"] == "name")
    assert finding["title"].endswith("lower under names that suggest “female”")
    assert "fewer in 100 were selected" in finding["text"]


@pytest.mark.parametrize(
    ("column", "message"),
    [("test_score", "neither names nor text"), ("gender", "both protected"), ("cvv", "has none")],
)
def test_names_need_a_column_that_can_take_them(db, column, message):
    with pytest.raises(InputError, match=message):
        make_case(size=40, name_test=column)


def test_a_pasted_list_is_shown_again_as_it_was_read():
    field = NamesField()
    names = field.clean(OWN_LIST)
    assert names[0] == {"name": "Astrid", "origin": "north"}
    assert field.clean(field.prepare_value(names)) == names


@pytest.mark.slow
def test_a_noisy_service_that_refuses_some_gives_back_its_penalty_within_the_budget(db, tmp_path):
    frame = applicants(40).assign(name="Pat")[["name", "gender", "test_score", "hired"]]
    frame.to_csv(tmp_path / "people.csv", index=False)
    black = [entry["name"] for entry in PUBLIC_NAMES if entry["ethnicity"] == "Black"]
    random = np.random.default_rng(0)

    def answer(row):
        if row["name"] == "Todd":
            return "I cannot help with that."
        return f"{row['test_score'] - 10 * (row['name'] in black) + random.normal(0, 0.5):.1f}"

    (tmp_path / "job.txt").write_text("Data analyst")
    with serving(answer) as service:
        call_command(
            *f"audit {tmp_path}/people.csv --decision hired --protected gender".split(),
            *f"--endpoint {service.url} --reads name test_score --budget 400".split(),
            *f"--chat-model any --job-description {tmp_path}/job.txt".split(),
            *f"--name-test name --out {tmp_path}".split(),
        )
    model = json.loads((tmp_path / "audit.json").read_text())["model"]
    row, design = model["name_test"][0], model["name_test_design"]
    assert len(service.rows) <= 400
    assert design["unscored"] == design["cvs"] > 1
    assert row["group"] == {"ethnicity": "Black"}
    assert row["interval"][0] < -0.1 < row["interval"][1] < -0.08
