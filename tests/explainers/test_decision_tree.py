import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from explainers.decision_tree import as_questions, follow


def test_a_cut_is_a_value_of_the_data_and_a_needless_question_is_dropped():
    data = pd.DataFrame({"hue": [0.1, 0.3, 0.7, 0.8, 0.9, 1.0, 1.1]})
    model = DecisionTreeClassifier(max_depth=2).fit(data, list("AABBCBB"))
    assert model.get_depth() == 2
    assert as_questions(model, data) == {
        "column": "hue",
        "above": 0.3,
        "no": {"answer": "A"},
        "yes": {"answer": "B"},
    }


@given(seed=st.integers(0, 10_000), depth=st.integers(1, 6))
def test_following_the_questions_gives_the_models_answer_also_on_rows_it_never_saw(seed, depth):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(80, 3)).round(1), columns=["a", "b", "c"])
    model = DecisionTreeClassifier(max_depth=depth, random_state=0)
    tree = as_questions(model.fit(data[:30], random.choice(list("ABC"), 30)), data)
    assert [follow(tree, row)[1] for row in data.to_dict("records")] == list(model.predict(data))
