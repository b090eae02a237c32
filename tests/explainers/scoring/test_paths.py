import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from explainers import Explainer
from explainers.models.forest import Forest, tree_nodes
from explainers.scoring.paths import steps_of


def test_leaves_that_are_alike_need_no_steps():
    # The leaves are 5, then 5 and 9 under the root's right child.
    tree = tree_nodes(
        left=[1, -1, 3, -1, -1],
        right=[2, -1, 4, -1, -1],
        feature=0,
        threshold=0,
        value=[0, 5, 0, 9, 5],
    )
    steps, starts = steps_of(Forest.of([tree], scale="score"))
    assert (steps.tolist(), starts.tolist()) == ([0, 0, 0, 4, 0], [5])


def test_a_tree_without_a_split_makes_nothing_relevant():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]})
    relevance = Explainer(DecisionTreeRegressor().fit(frame, [7, 7, 7]), frame).relevance(frame)
    assert (relevance.method, relevance.base) == ("exact, trees", 7)
    assert not relevance.values.to_numpy().any()


def test_explainers_share_the_tables_of_equal_forests_only():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, 6, 5]})
    first, twin, other = (
        Explainer(DecisionTreeRegressor(random_state=0).fit(frame, scores), frame).scorer
        for scores in ([1, 2, 4], [1, 2, 4], [1, 2, 5])
    )
    assert first.paths is twin.paths
    assert first.paths is not other.paths
