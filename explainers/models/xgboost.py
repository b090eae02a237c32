"""XGBoost's JSON and UBJ files, read without XGBoost."""

import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special

from explainers.arrays import Array
from explainers.characters import storable
from explainers.errors import InputError
from explainers.models import ubjson
from explainers.models.forest import Forest, just_below, sound_tree, tree_nodes
from explainers.models.interface import ModelInput
from explainers.models.trees import OTHERWISE, Feature, TreeModel, category_marks, reading

# What the trees add up to, by objective.
_SCALES = {
    "log-odds": ("binary:logistic", "reg:logistic"),
    "log": ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"),
    "score": (
        *("reg:squarederror", "reg:linear", "reg:squaredlogerror", "reg:pseudohubererror"),
        *("reg:absoluteerror", "reg:quantileerror", "binary:logitraw"),
        *("rank:pairwise", "rank:ndcg", "rank:map", "multi:softprob", "multi:softmax"),
    ),
}
_LAST_TO_CUT_NAMES = [3, 2]
NAME_THE_CATEGORIES = (
    "Before saving it, run booster.set_attr(categories=json.dumps({c: X[c].cat.categories.tolist() "
    "for c in X.select_dtypes('category')})), where X is what it was trained on."
)


def open_xgboost(content: bytes, name: str = "The model") -> TreeModel:
    with reading(name, "XGBoost"):
        document = ubjson.loads(content) if content.startswith(b"{L") else json.loads(content)
        learner = document["learner"]
        names = learner.get("feature_names") or []
        if list(map(storable, names)) != names:
            raise ValueError("its columns' names are not text")
        features = _features(learner, names, document["version"], name)
        forests = _forests(learner, features, name)
        return TreeModel(names or None, features, forests)


def _forests(learner: dict[str, Any], features: list[Feature], name: str) -> list[Forest]:
    booster, about = learner["gradient_booster"], learner["learner_model_param"]
    objective = learner["objective"]["name"]
    scale = next((scale for scale, known in _SCALES.items() if objective in known), None)
    if scale is None or booster["name"] == "gblinear":
        what = booster["name"] if scale else objective
        raise InputError(
            f"{name} uses XGBoost's {what}, which Evenhand does not read. ", *OTHERWISE
        )
    model = booster.get("gbtree", booster)["model"]
    trees, outputs = model["trees"], max(int(about["num_class"]), 1)
    widths = [about.get("num_target", 1), *(t["tree_param"]["size_leaf_vector"] for t in trees)]
    if max(map(int, widths)) > 1:
        raise InputError(f"{name} gives several values at each leaf or for each row. ", *OTHERWISE)
    if outputs > len(trees):
        raise ValueError("it has too few trees")
    weights = booster.get("weight_drop") or model.get("weight_drop") or [1] * len(trees)
    grown = list(zip(trees, weights, model["tree_info"], strict=True))
    grown = grown[: _trees_in_use(learner, model, outputs)]
    starts = np.broadcast_to(np.float32(json.loads(about["base_score"])), outputs).astype(float)
    offsets = {"log-odds": special.logit, "log": np.log, "score": np.array}[scale](starts)
    forests = []
    for output, offset in enumerate(offsets.tolist()):
        right_sets: list[Array] = []
        own = [_tree(tree, weight, right_sets) for tree, weight, at in grown if at == output]
        marks = ~category_marks(right_sets, features)
        forests.append(
            Forest.of(own, scale=scale, offset=offset, precision=np.float32, left_categories=marks)
        )
    return forests


def _trees_in_use(learner: dict[str, Any], model: dict[str, Any], outputs: int) -> int | None:
    """After early stopping, XGBClassifier ends at the best round. A bare Booster goes on."""
    attributes = learner.get("attributes", {})
    if not {"best_iteration", "scikit_learn"} <= attributes.keys():
        return None
    side_by_side = int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    return (int(attributes["best_iteration"]) + 1) * side_by_side * outputs


def _tree(tree: dict[str, Any], weight: float, right_sets: list[Array]) -> Array:
    """Adds to `right_sets` the categories that each of its splits sends right."""
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    rows = np.full(len(conditions), -1)
    spans = (tree.get(f"categories_{part}", []) for part in ("nodes", "segments", "sizes"))
    for node, start, size in zip(*spans, strict=True):
        rows[node] = len(right_sets)
        right_sets.append(np.array(tree["categories"][start : start + size], dtype=np.intp))
    nodes = tree_nodes(
        left=tree["left_children"],
        right=tree["right_children"],
        feature=tree["split_indices"],
        threshold=just_below(conditions, np.float32),
        value=conditions.astype(float) * weight,
        blank_goes_left=tree["default_left"],
        categories=rows,
    )
    return sound_tree(nodes)


def _features(
    learner: dict[str, Any], names: list[str], version: list[int], name: str
) -> list[Feature]:
    booster = learner["gradient_booster"]
    width = int(learner["learner_model_param"]["num_feature"])
    if not 0 < width <= np.iinfo(np.uint16).max:
        raise ValueError(f"it reads {width} columns")
    stored = booster.get("gbtree", booster)["model"].get("cats", {}).get("enc")
    given = json.loads(learner.get("attributes", {}).get("categories", "{}"))
    features = [Feature()] * width
    for at, kind in enumerate(learner.get("feature_types") or ()):
        if kind != "c":
            continue
        column = names[at] if names else f"f{at}"
        if column in given:
            features[at] = Feature(list(given[column]))
        elif stored and (values := stored[at].get("utf8_bytes") or stored[at].get("values")):
            features[at] = _stored_categories(values, stored[at].get("offsets"), version, column)
        else:
            raise InputError(
                f"{name}, from XGBoost {'.'.join(map(str, version))}, numbers the categories of "
                f'"{column}" and does not say which is which. {NAME_THE_CATEGORIES}'
            )
    return features


def _stored_categories(
    values: list[int], offsets: list[int] | None, version: list[int], column: str
) -> Feature:
    """Names are bytes between `offsets`, under "utf8_bytes" from 3.5. Numbers have no offsets."""
    if offsets is None:
        return Feature(list(values))
    text, spans = bytes(value % 256 for value in values), pairwise(offsets)
    if text.isascii() or version[:2] > _LAST_TO_CUT_NAMES:
        return Feature([text[start:end].decode() for start, end in spans])
    letters = text.decode(errors="ignore")
    starts, lengths = zip(*((letters[a:b], b - a) for a, b in spans), strict=True)
    return CutNames(list(starts), lengths=lengths, column=column)


@dataclass(frozen=True, kw_only=True)
class CutNames(Feature):
    """XGBoost stores a byte for each letter, so beyond ASCII the last names lose their ends."""

    lengths: tuple[int, ...]
    column: str

    @property
    def expected(self) -> ModelInput:
        return ModelInput("category")

    def places(self, values: list[Any]) -> list[float]:
        names = list(zip(self.categories or (), self.lengths, strict=True))
        whole = {start: at for at, (start, length) in enumerate(names) if len(start) == length}
        cut = [(at, *name) for at, name in enumerate(names) if name[0] not in whole]
        places = []
        for value in map(str, values):
            fits = [at for at, start, size in cut if len(value) == size and value.startswith(start)]
            fits = [whole[value]] if value in whole else fits
            if len(fits) != 1 or fits[0] in places:
                raise InputError(
                    f'XGBoost cut short the names of the categories of "{self.column}", so '
                    f'"{value}" cannot be found among them. {NAME_THE_CATEGORIES}'
                )
            places.append(fits[0])
        return list(places)
