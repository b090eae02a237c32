import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from explainers.kinds.counterfactual.skills import SkillLever
from explainers.scoring.bag import bag_of
from explainers.scoring.scorers import LinearScorer
from tests.explainers.cases import applicants, encoder, explainer_for


@pytest.mark.parametrize(
    "words",
    [TfidfVectorizer(sublinear_tf=True), TfidfVectorizer(norm="l1"), CountVectorizer(binary=True)],
)
def test_a_linear_model_weighs_each_edit_as_if_it_read_the_edited_text(words):
    frame, labels = applicants()
    explainer = explainer_for(
        make_pipeline(encoder(text=words), LogisticRegression()).fit(frame, labels)
    )
    scorer, column = explainer.scorer, explainer.columns.index("cv")
    assert isinstance(scorer, LinearScorer)
    texts = np.array([*frame.cv[:6], "", "SQL", "Learning SQL, SQL and machine learning"], object)
    lever = SkillLever(scorer, bag_of(scorer, column), column, texts, np.arange(9) % 2 == 0)
    assert lever.bag

    part = lever.shortlist(*scorer.tabulate(explainer.codes[:9]))
    edited = np.array([lever.edited(level)[0] for level in range(lever.entries)], object)
    assert part == pytest.approx(scorer.column_part(column, edited), abs=1e-12)
