"""A quick check of the published designs. benchmarks/papers.py takes each the whole way."""

import pytest

from studies import bundled
from studies.analysis.dataset import load_dataset
from studies.analysis.hypotheses import planned_results
from studies.analysis.sections import analyse
from studies.analysis.seen import seen_ratios
from studies.bundled import papers
from studies.bundled.papers.outcomes import OutcomePicture
from studies.drafts.storing import load_study
from studies.models import Study
from studies.publishing.freezing import open_study
from studies.rehearsal.scenario import Scenario, Shift
from studies.rehearsal.simulation import rehearse
from studies.revisions.versions import live_design
from tests.studies.factories import ETHICS, fair_and_biased

FEWEST_PEOPLE, PEOPLE_A_CONDITION = 18, 3


@pytest.mark.parametrize("slug", papers.slugs())
@pytest.mark.slow
def test_a_design_opens_and_each_of_its_hypotheses_can_be_tested(db, slug):
    runs, paper = fair_and_biased(), papers.paper(slug)
    # Any biased classifier will do, which spares an audit.
    runs["proxy"] = runs["direct"]
    template = bundled.template(slug) | {"ethics": ETHICS}
    if slug == "dodge-2019":
        # So small a case has too few qualified applicants whom both models reject.
        for level in template["factors"][-1]["levels"]:
            del level["settings"]["rate"]["rules"][0]["model"]
    study = load_study(template, owner=None, runs=runs)
    open_study(study)
    design = live_design(study)
    people = max(FEWEST_PEOPLE, PEOPLE_A_CONDITION * len(design.cells))
    shifts = tuple(Shift.parse(*shift.split()) for shift in paper.planted)
    rehearse(study, Scenario(people, dropout=0, shifts=shifts))
    tests = planned_results(load_dataset(study, simulated=True))["planned"]
    assert {test["name"]: test["note"] for test in tests if test["verdict"] == "untested"} == {}
    assert set(paper.finds) <= {test["name"] for test in tests}
    assert paper.citation in design.plan.analysis


def test_people_who_saw_the_groups_rates_are_not_said_to_have_gone_by_a_few_decisions(db):
    study = load_study(bundled.template("wang-2020"), owner=None, runs=fair_and_biased())
    rehearse(study, Scenario(8, dropout=0))
    data = load_dataset(study, simulated=True)
    assert seen_ratios(data).isna().all()
    perceived = analyse(data)["perceived"]
    assert [classifier["shown"] for classifier in perceived["classifiers"]] == [None, None]


def test_a_picture_is_also_given_in_words():
    outcome = OutcomePicture(
        step="rate", when={"model": ["old"]}, selected=(48, 24), missed=(10, 50)
    )
    assert outcome.material().alt == (
        "Selected, of all who applied: 48% of men and 24% of women. "
        "Rejected, of the qualified: 10% of men and 50% of women."
    )
    assert outcome.material().image == outcome.picture().name == "old.png"


def test_the_wizard_offers_the_designs_even_before_any_audit(client, researcher):
    client.force_login(researcher)
    address = "/studies/-/bundled/juijn-2023/"
    assert address in client.get("/studies/-/new/").text
    assert "Where it differs from the paper" in client.get(address).text
    assert client.post(address, {"slug": "mine"}).url == "/studies/mine/"
    assert len(live_design(Study.objects.get(slug="mine", owner=researcher)).pictures) == 5
    fair_and_biased()
    assert client.get("/studies/-/new/").text.count("/studies/-/bundled/") == len(papers.slugs())
