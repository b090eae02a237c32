import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from explainers import Explainer
from explainers.kinds.relevance import box_shapley
from explainers.kinds.relevance.tree_shapley import TreeShapley
from explainers.scoring import boxes, choice, sieve
from tests.explainers.cases import explainer_for, fitted, random_case, true_relevance


@pytest.fixture
def all_forests_are_huge(monkeypatch):
    monkeypatch.setattr(choice, "MOST_MASKED_LEAVES", 0)
    monkeypatch.setattr(boxes, "FEWEST_LEAVES", 0)


def measurements():
    """Has more thresholds than bins in two columns, blanks, and a column that nothing splits."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 2)), columns=["a", "b"])
    frame = frame.assign(rating=random.integers(5, size=600), flag=random.integers(2, size=600))
    merit = frame.sum(axis=1) + random.normal(size=600)
    return frame.mask(random.random(frame.shape) < 0.1).assign(same=1.0), merit


@pytest.mark.usefixtures("all_forests_are_huge")
@pytest.mark.parametrize("kind", [RandomForestClassifier, RandomForestRegressor])
@pytest.mark.parametrize(("bins", "coarse"), [(100, [0, 1]), (2000, [])])
def test_boxes_score_like_the_model_at_and_between_thresholds(kind, bins, coarse, monkeypatch):
    monkeypatch.setattr(sieve, "MOST_BINS", bins)
    frame, merit = measurements()
    model = kind(10, random_state=bins).fit(
        frame, merit > 2.5 if "Class" in kind.__name__ else merit
    )
    explainer = Explainer(model, frame)
    scorer = explainer.scorer
    assert isinstance(scorer, boxes.BoxScorer)
    assert scorer.sieve.coarse.tolist() == coarse

    codes = np.random.default_rng(1).permuted(explainer.codes, axis=0)
    thresholds = scorer.sieve.boxes.thresholds[0][:200]
    codes[:200, 0], codes[200:210, 1], codes[210:220, 1] = thresholds, -1e9, 1e9
    codes = np.vstack([codes, codes[:50]])
    outputs = scorer.output(codes)
    assert outputs == pytest.approx(explainer.score(codes), abs=1e-11)
    assert scorer.output(codes[300:301]) == outputs[300]

    parts, levels = scorer.tabulate(codes)
    rows = np.arange(100).repeat(8)
    for column, own in enumerate(codes.T):
        for values in (levels[~np.isnan(own), column], levels[:, column]):
            varied = levels[rows]
            varied[:, column] = new = np.resize(values, len(rows))
            found = scorer.vary(parts, levels, rows, column, new)
            assert found.tolist() == scorer.evaluate(parts, varied).tolist()


@pytest.mark.usefixtures("all_forests_are_huge")
@pytest.mark.parametrize("family", ["forest", "gradient"])
def test_advice_is_that_which_masks_lead_to(family, monkeypatch):
    boxed = explainer_for(fitted(family))
    assert type(boxed.scorer).__name__ == "BoxScorer"
    monkeypatch.undo()
    masked = explainer_for(fitted(family))
    assert type(masked.scorer).__name__ == "MaskScorer"
    rows = boxed.data[:30]
    advice = boxed.counterfactuals(rows)
    assert any(advice)
    assert advice == masked.counterfactuals(rows)


@pytest.mark.usefixtures("all_forests_are_huge")
def test_a_forest_that_reads_a_text_is_left_to_its_own_code():
    assert type(explainer_for(fitted("forest", text=True)).scorer).__name__ == "ForestScorer"


@pytest.mark.usefixtures("all_forests_are_huge")
def test_more_masks_can_be_wanted_than_there_was_room_for(monkeypatch):
    monkeypatch.setattr(sieve, "MOST_MASKS", 8)
    frame, merit = measurements()
    explainer = Explainer(RandomForestRegressor(3, random_state=1).fit(frame, merit), frame)
    assert isinstance(explainer.scorer, boxes.BoxScorer)
    outputs = explainer.scorer.output(explainer.codes)
    assert outputs == pytest.approx(explainer.score(frame), abs=1e-11)


@pytest.mark.usefixtures("all_forests_are_huge")
def test_trees_that_all_agree_give_just_0_or_1():
    """A calibrated model takes the log-odds, which would magnify any remainder."""
    frame, merit = measurements()
    model = RandomForestClassifier(70, random_state=0).fit(frame, merit > 2.5)
    explainer = Explainer(model, frame)
    scores = explainer.score(frame)
    sure = np.isin(scores, [0, 1])
    assert sure.sum() > 5
    assert explainer.scorer.output(explainer.codes[sure]).round(14).tolist() == list(scores[sure])


@settings(max_examples=20)
@given(
    seed=st.integers(0, 10_000),
    family=st.sampled_from(["tree", "forest", "extra", "gradient", "boosting"]),
    columns=st.integers(2, 6),
    tabulated=st.sampled_from([0, 3, 12]),
)
def test_relevance_from_boxes_equals_the_definition(seed, family, columns, tabulated):
    frame, model = random_case(seed, family, columns)
    explainer = Explainer(model, frame)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(box_shapley, "MOST_TABULATED_COLUMNS", tabulated)
        values, _ = box_shapley.BoxShapley(explainer.scorer, explainer.background)(explainer.codes)
    assert values[7] == pytest.approx(true_relevance(explainer, explainer.codes[7]), abs=1e-8)


@pytest.mark.usefixtures("all_forests_are_huge")
@pytest.mark.parametrize("background", [1, 64, 100])
def test_long_ways_and_blanks_get_the_small_forests_values_in_any_batch(background, monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(800, 20))).add_prefix("c")
    frame = frame.mask(random.random(frame.shape) < 0.1).assign(same=1.0)
    model = RandomForestRegressor(3, random_state=0).fit(frame, random.normal(5e4, 1e4, 800))
    explainer = Explainer(model, frame)
    rivals, codes = explainer.codes[-background:], explainer.codes[:90]
    shapley = box_shapley.BoxShapley(explainer.scorer, rivals)
    assert shapley.groups[-1].columns.shape[1] > box_shapley.MOST_TABULATED_COLUMNS

    values, _ = shapley(codes)
    assert values == pytest.approx(TreeShapley(explainer.scorer, rivals)(codes)[0], abs=1e-6)
    assert not values[:, -1].any()
    for rows, patterns in [(7, 0), (7, 8), (90, 2**12)]:
        monkeypatch.setattr(box_shapley, "ROWS_FOR_BOXES", rows)
        monkeypatch.setattr(box_shapley, "PATTERNS_A_ROW", patterns)
        assert shapley(codes)[0].tolist() == values.tolist()


@pytest.mark.usefixtures("all_forests_are_huge")
def test_steps_on_the_same_columns_get_the_same_digits_together_as_alone(monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(3000, 10))).add_prefix("c")
    model = RandomForestRegressor(2, max_features=1, random_state=0)
    explainer = Explainer(model.fit(frame, random.normal(size=3000)), frame)
    shapley = box_shapley.BoxShapley(explainer.scorer, explainer.background)
    assert len(shapley.groups[-1].values) > 4
    assert shapley.groups[-1].columns.shape[1] == 10

    codes = explainer.codes[:70]
    values, _ = shapley(codes)
    expected, _ = TreeShapley(explainer.scorer, explainer.background)(codes)
    assert values == pytest.approx(expected, abs=1e-9)
    monkeypatch.setattr(box_shapley, "PATTERNS_A_ROW", 0)
    assert shapley(codes)[0].tolist() == values.tolist()


@pytest.mark.usefixtures("all_forests_are_huge")
def test_a_huge_forests_relevance_needs_no_sampling():
    explainer = explainer_for(fitted("forest"))
    relevance = explainer.relevance(explainer.data[:50])
    assert (relevance.method, relevance.redone.any()) == ("exact, trees", False)
    assert isinstance(explainer._shapley[0], box_shapley.BoxShapley)
    expected = true_relevance(explainer, explainer.codes[3])
    assert relevance.values.iloc[3].to_numpy() == pytest.approx(expected, abs=1e-10)


def test_a_small_forest_is_explained_without_loading_numba():
    script = """
import sys
from tests.explainers.cases import explainer_for, fitted
explainer = explainer_for(fitted("forest"))
explainer.explain(explainer.data[:5], range(5))
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.usefixtures("all_forests_are_huge")
def test_boxes_take_more_rows_at_once_unless_advice_has_many_categories_to_try():
    frame, merit = measurements()
    explainer = Explainer(RandomForestRegressor(3, random_state=0).fit(frame, merit), frame)
    assert (explainer.pace, explainer.rows_at_once) == ("brisk", 3000)

    towns = frame.fillna(0).assign(town=[f"town {number}" for number in range(len(frame))])
    encoder = make_column_transformer((OrdinalEncoder(), ["town"]), remainder="passthrough")
    model = make_pipeline(encoder, RandomForestRegressor(3, random_state=0)).fit(towns, merit)
    explainer = Explainer(model, towns)
    assert isinstance(explainer.scorer, boxes.BoxScorer)
    assert (explainer.pace, explainer.rows_at_once) == ("quick", 1000)


def with_towns(encoder, family=RandomForestRegressor):
    """Many schools, as codes, and many towns, of which some are blank and some unknown."""
    frame, merit = measurements()
    random = np.random.default_rng(1)
    towns, schools = random.integers(300, size=600), random.integers(40, size=600)
    frame = frame.fillna(0).assign(
        town=[f"town {number}" if number % 50 else np.nan for number in towns],
        school=schools,
    )
    encode = make_column_transformer(
        ("passthrough", ["a", "rating"]), (encoder, ["town", "school"]), remainder="passthrough"
    )
    merit = merit + 2 * np.sin(towns) + schools % 2
    outcomes = merit if family is RandomForestRegressor else merit > 3
    model = make_pipeline(encode, family(5, random_state=0)).fit(frame[:500], outcomes[:500])
    return Explainer(model, frame)


def one_hot(**options):
    return OneHotEncoder(handle_unknown="ignore", **options)


@pytest.mark.usefixtures("all_forests_are_huge")
@pytest.mark.parametrize("family", [RandomForestRegressor, RandomForestClassifier])
@pytest.mark.parametrize(
    "encoder",
    [one_hot(), make_pipeline(one_hot(sparse_output=False), StandardScaler())],
    ids=["mostly zeros", "no zeros"],
)
def test_many_categories_are_walked_and_score_like_the_model(encoder, family, monkeypatch):
    monkeypatch.setattr(sieve, "MOST_BINS", 20)
    explainer = with_towns(encoder, family)
    scorer = explainer.scorer
    assert [explainer.columns[j] for j in scorer.walked] == ["town", "school"]
    assert len(scorer.sieve.coarse)
    assert explainer.rows_at_once == 1000

    codes = np.random.default_rng(1).permuted(explainer.codes, axis=0)
    assert scorer.output(codes) == pytest.approx(explainer.score(codes), abs=1e-11)
    parts, levels = scorer.tabulate(codes)
    rows = np.arange(50).repeat(8)
    for column in range(codes.shape[1]):
        varied = codes[rows]
        varied[:, column] = codes[:400, column]
        found = scorer.vary(parts, levels, rows, column, levels[:400, column])
        assert found == pytest.approx(explainer.score(varied), abs=1e-11)


@pytest.mark.usefixtures("all_forests_are_huge")
def test_many_categories_get_the_explanations_that_masks_lead_to(monkeypatch):
    boxed = with_towns(one_hot(), RandomForestClassifier)
    rows = boxed.data[:30]
    advice, relevance = boxed.counterfactuals(rows), boxed.relevance(rows)
    assert boxed.scorer.walked
    monkeypatch.undo()
    masked = with_towns(one_hot(), RandomForestClassifier)
    assert type(masked.scorer).__name__ == "MaskScorer"
    assert any(advice)
    assert advice == masked.counterfactuals(rows)
    assert relevance.values.equals(masked.relevance(rows).values)


@pytest.mark.usefixtures("all_forests_are_huge")
def test_categories_whose_masks_would_fill_the_memory_are_left_to_the_model(monkeypatch):
    monkeypatch.setattr(boxes, "MOST_WALKED_BITS", 100_000)
    assert type(with_towns(one_hot()).scorer).__name__ == "ForestScorer"
