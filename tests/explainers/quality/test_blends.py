import numpy as np
import pytest

from explainers import Explainer
from explainers.quality.blends import Blender
from tests.explainers.cases import random_case


@pytest.mark.parametrize("family", ["logistic", "boosting"])
def test_a_wide_row_with_one_column_of_a_donors_scores_as_if_written_out(family):
    frame, model = random_case(0, family, columns=30)
    explainer, singly = Explainer(model, frame), np.eye(30, dtype=bool)
    row, donor = explainer.codes[:1], explainer.codes[1:2]
    blended = Blender(explainer.scorer, row, donor).blend(singly, np.zeros((1, 1), int))
    assert blended.ravel() == pytest.approx(explainer.scorer.output(np.where(singly, donor, row)))
