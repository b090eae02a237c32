"""Gathering each candidate's explanations into one record."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from explainers.arrays import Array

if TYPE_CHECKING:
    from explainers.explainer import Explainer, Rows


def make_records(
    explainer: Explainer, rows: Rows, ids: list[str], counterfactuals: int
) -> list[dict[str, Any]]:
    codes = explainer.encode(rows)
    scores = explainer.score(codes)
    found = explainer.counterfactuals(rows, counterfactuals, scores)
    fields: dict[str, list[Any]] = {
        "id": ids,
        "selected": (scores >= explainer.threshold).tolist(),
        "probability": scores.tolist(),
        "confidence": explainer.confidence(codes, scores),
        "relevance": _relevance(explainer, codes, scores),
        "counterfactual": [advice[0] if advice else None for advice in found],
        "protected_flips": explainer.protected_flips(codes, scores),
        "prototypes": explainer.prototypes(codes, ids),
    }
    if counterfactuals > 1:
        fields["other_counterfactuals"] = [advice[1:] for advice in found]
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


def _relevance(explainer: Explainer, codes: Array, scores: Array) -> list[dict[str, Any]]:
    relevance = explainer.relevance(codes, scores)
    texts = {name: list(shapley(codes)) for name, shapley in explainer.word_shapleys.items()}
    errors = [0.0] * len(codes) if relevance.error is None else relevance.error.tolist()
    exact = relevance.method.startswith("exact") & ~relevance.redone
    return [
        {
            "scale": relevance.scale,
            "base": relevance.base,
            "values": dict(zip(explainer.columns, values, strict=True)),
            "words": {name: found[row][0] for name, found in texts.items()},
            "word_errors": {name: found[row][1] for name, found in texts.items()},
            "method": "sampled" if relevance.redone[row] else relevance.method,
            "error": None if exact[row] else error,
        }
        for row, (values, error) in enumerate(
            zip(relevance.values.to_numpy().tolist(), errors, strict=True)
        )
    ]
