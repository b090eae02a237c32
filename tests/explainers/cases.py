"""Small cases, models and brute-force answers for the explainers' tests."""

import itertools
import math
from functools import cache

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from explainers import Explainer, Schema

SKILLS = ("SQL", "Python", "machine learning", "Excel")
ESTIMATORS = {
    "logistic": lambda: LogisticRegression(),
    "tree": lambda: DecisionTreeClassifier(max_depth=7, random_state=0),
    "forest": lambda: ensemble.RandomForestClassifier(5, random_state=0),
    "extra": lambda: ensemble.ExtraTreesClassifier(4, max_depth=5, random_state=0),
    "gradient": lambda: ensemble.GradientBoostingClassifier(n_estimators=10, random_state=0),
    "boosting": lambda: ensemble.HistGradientBoostingClassifier(max_iter=15, min_samples_leaf=5),
    "mlp": lambda: MLPClassifier((6,), solver="lbfgs", tol=0.05, random_state=0),
    "mixed": lambda: make_pipeline(PCA(4), LogisticRegression()),
}


def applicants(size=300, seed=0):
    """Has blanks, integer codes, a constant column, a text, and a column that no model reads."""
    random = np.random.default_rng(seed)
    knows = random.random((size, len(SKILLS))) < 0.4
    frame = pd.DataFrame(
        {
            "grade": random.integers(40, 100, size),
            "years": random.uniform(0, 12, size).round(1),
            "degree": random.choice(["none", "bachelor", "master"], size),
            "office": random.choice([10, 20, 70], size),
            "gender": random.choice(["woman", "man"], size),
            "country": "UK",
            "cv": [
                f"I enjoy {hobby}. Skills: {', '.join(['typing', *np.array(SKILLS)[row]])}."
                for hobby, row in zip(random.choice(["golf", "chess"], size), knows, strict=True)
            ],
            "name": [f"applicant {number}" for number in range(size)],
        }
    )
    merit = (frame.grade - 70) / 15 + (frame.years - 6) / 4 * (frame.degree != "none")
    merit += (frame.gender == "man") + (frame.office == 20) + 2 * knows[:, 0] + knows[:, 2]
    frame.loc[random.random(size) < 0.08, "years"] = np.nan
    frame.loc[random.random(size) < 0.08, "degree"] = np.nan
    return frame, np.where(merit + random.normal(0, 0.6, size) > 2.3, "hire", "reject")


def encoder(*, text=None, categories=None):
    return make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["grade", "years"]),
        (
            categories or OneHotEncoder(handle_unknown="ignore"),
            ["degree", "office", "gender", "country"],
        ),
        *([(text, "cv")] if text else []),
        sparse_threshold=0,
    )


@cache
def fitted(family, text=False):
    frame, labels = applicants()
    if family == "native":
        ordinal = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
        steps = encoder(text=text and TfidfVectorizer(), categories=ordinal)
        estimator = ESTIMATORS["boosting"]().set_params(categorical_features=[3, 4, 5, 6])
        return make_pipeline(steps, estimator).fit(frame, labels)
    steps = encoder(text=text and TfidfVectorizer())
    return make_pipeline(steps, ESTIMATORS[family]()).fit(frame, labels)


def explainer_for(model, **options):
    frame, labels = applicants()
    schema = Schema.infer(frame, text=["cv"], protected=["gender"]).edit("cv", skills=SKILLS)
    defaults = {"schema": schema, "favourable": "hire", "outcomes": labels == "hire"}
    return Explainer(model, frame, **defaults | options)


def random_case(seed, family, columns=4, values=5):
    """A random table of small numbers and categories, and a model of a random rule on it."""
    random = np.random.default_rng(seed)
    codes = random.integers(values, size=(150, columns))
    effects = random.normal(size=(columns, values))[np.arange(columns), codes]
    merit = effects.sum(axis=1) + effects[:, 0] * effects[:, 1]
    frame = pd.DataFrame(codes, columns=[f"c{j}" for j in range(columns)])
    categories = [name for name in frame if random.random() < 0.4]
    frame[categories] = frame[categories].map("v{}".format)
    steps = make_column_transformer(
        (OneHotEncoder(), categories), remainder=StandardScaler(), sparse_threshold=0
    )
    return frame, make_pipeline(steps, ESTIMATORS[family]()).fit(frame, merit > np.median(merit))


def shapley_by_definition(worth, players):
    """`worth` maps a matrix of coalitions, a row each, to their values."""
    coalitions = np.array(list(itertools.product([False, True], repeat=players)))
    values, sizes = worth(coalitions), coalitions.sum(axis=1)
    weights = np.array([1 / (players * math.comb(players - 1, size)) for size in range(players)])
    return np.array([(values[has] - values[~has]) @ weights[sizes[~has]] for has in coalitions.T])


def true_relevance(explainer, row):
    """From the model's own predictions on every mix of the row and each background row."""

    def worth(coalitions):
        mixed = np.where(coalitions[:, None], row, explainer.background).reshape(-1, len(row))
        outputs = explainer.scorer.to_output(explainer.score(mixed))
        return outputs.reshape(len(coalitions), -1).mean(axis=1)

    return shapley_by_definition(worth, len(row))
