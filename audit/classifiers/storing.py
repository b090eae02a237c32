"""Stores a classifier: its skops file, its probability for every candidate, and its threshold."""

from typing import Any

import numpy as np
import pandas as pd

from audit.classifiers.files import dump_model
from audit.classifiers.inputs import model_inputs
from audit.classifiers.scoring import (
    favourable_class,
    matching_threshold,
    named_class,
    probabilities,
    reversal_warning,
)
from audit.files import save_bytes, sha256
from audit.frames import load_frame, save_frame
from audit.models import Case, Classifier
from explainers.model import steady
from explainers.schema import Schema


def store_classifier(
    *,
    case: Case,
    model: Any,
    name: str,
    origin: str,
    threshold: float | None = None,
    held_out: np.ndarray | None = None,
    details: dict[str, Any] | None = None,
    content: bytes | None = None,
) -> Classifier:
    """`held_out` marks the rows that the model did not see; without it, it is judged on all.

    The default threshold selects the same share of those rows as the recorded decisions.
    `content` is the file that a supplied model came in, which is kept as it is.
    """
    columns = list(model_inputs(model, Schema.from_json(case.schema).texts))
    supplied = origin == Classifier.Origin.SUPPLIED
    named = case.settings.get("model_favourable") if supplied else None
    words = case.settings.get("favourable", []) if supplied else []
    favourable = named_class(model, named) if named else favourable_class(model, words)
    scores = probabilities(model, load_frame(f"{case.folder}/frame.parquet")[columns], favourable)
    held_out = np.ones(len(scores), dtype=bool) if held_out is None else np.asarray(held_out, bool)
    recorded = load_frame(f"{case.folder}/outcomes.parquet")["recorded"].to_numpy()
    checked = supplied and not named
    if checked and (doubt := reversal_warning(model, scores, recorded, guessed=bool(words))):
        case.warnings.insert(0, doubt)
        case.save(update_fields=["warnings"])
    if threshold is None:
        threshold = matching_threshold(scores[held_out], recorded[held_out].mean())
    content = content or dump_model(model)
    classifier = Classifier(
        case=case,
        name=name[:200],
        origin=origin,
        columns=columns,
        favourable=favourable,
        threshold=float(steady(threshold)[0]),
        model_hash=sha256(content),
        details=details or {},
    )
    save_bytes(f"{classifier.folder}/model.skops", content)
    table = pd.DataFrame({"probability": scores, "held_out": held_out})
    save_frame(f"{classifier.folder}/scores.parquet", table)
    classifier.save()
    return classifier
