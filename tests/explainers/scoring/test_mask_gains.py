import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from explainers import Explainer
from explainers.scoring import bars
from tests.explainers.cases import explainer_for, fitted, random_case


def with_wide_words():
    frame = random_case(0, "boosting", columns=6)[0].select_dtypes("number")
    labels = np.random.default_rng(0).random(len(frame)) < 0.5
    explainer = Explainer(DecisionTreeClassifier(max_leaf_nodes=50).fit(frame, labels), frame)
    assert explainer.scorer.bits == 63
    return explainer


@pytest.mark.parametrize("make", [lambda: explainer_for(fitted("native")), with_wide_words])
def test_each_gain_is_that_of_scoring_the_edited_row(make):
    explainer, random = make(), np.random.default_rng(0)
    scorer = explainer.scorer
    assert scorer.has_small_trees
    parts, levels = scorer.tabulate(explainer.codes)
    gains = scorer.gains(parts)
    row, found = gains.room(), np.empty(len(gains.columns), np.int64)
    for own in levels[:, None]:
        row.held[:] = gains.held(own)[0]
        bars.stand(gains.bars, row)
        for column in [*range(len(parts))] * 2:
            before = scorer.evaluate(parts, own)
            bars.find_gains(gains.bars, row, found)
            own[0, column] = random.integers(len(parts[column]))
            option = gains.held(own)[0, column]
            [expected] = (scorer.evaluate(parts, own) - before) / gains.grain
            assert found[option] == pytest.approx(expected, abs=gains.doubt)
            bars.take(gains.bars, row, option)
