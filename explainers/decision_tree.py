"""A fitted decision tree as its own explanation: nested questions that a person can follow."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

Node = dict[str, Any]


def as_questions(model: Any, data: pd.DataFrame) -> Node:
    """A leaf is {"answer"}; any other node is {"column", "above", "no", "yes"}.

    scikit-learn cuts halfway between two values, in single precision. `above` is instead the
    highest value in `data` on the lower side, which reads naturally and sorts every row alike.
    """
    tree, answers = model.tree_, model.classes_.tolist()

    def node(at: int) -> Node:
        if tree.children_left[at] < 0:
            return {"answer": answers[tree.value[at].argmax()]}
        no, yes = node(tree.children_left[at]), node(tree.children_right[at])
        if "answer" in no and no == yes:
            return no
        values = data[model.feature_names_in_[tree.feature[at]]]
        lower = values.to_numpy(np.float32).astype(float) <= tree.threshold[at]
        return {"column": values.name, "above": values[lower].max().item(), "no": no, "yes": yes}

    return node(0)


def follow(node: Node, row: Mapping[str, Any]) -> tuple[tuple[str, ...], Any]:
    """The branches that a row takes, each "no" or "yes", and the answer at their end."""
    branches = []
    while "answer" not in node:
        branches.append("yes" if row[node["column"]] > node["above"] else "no")
        node = node[branches[-1]]
    return tuple(branches), node["answer"]
