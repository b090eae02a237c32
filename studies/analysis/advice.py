"""Which explanation serves which role.

An explanation serves a role when it helps those people to see a bias or to understand the model,
and does not make a biased model seem fairer to them. Being liked is reported, but is not enough.
"""

from collections.abc import Iterator

from django.utils.text import capfirst

from studies.analysis.outcomes import ACTUAL_UNDERSTANDING
from studies.analysis.perception import CONTROL, FAIRNESS, SATISFACTION
from studies.analysis.verdicts import THIN, ahead, among, listed, ranking_sentences, with_verdict
from studies.statistics.factorial import Where
from studies.statistics.undefined import Result

# Each mark's tone, and its words.
MARKS = {
    "reveals": ("good", "Reveals the bias"),
    "noticed": ("good", "Bias noticed"),
    "understood": ("good", "Better understood"),
    "reassures": ("bad", "Falsely reassures"),
    "inverts": ("bad", "Biased one preferred"),
    "flatters": ("caution", "Makes it seem fairer"),
    "unnoticed": ("caution", "Bias unnoticed"),
    "liked": ("neutral", "Liked more"),
}
GAP_MARKS = {"higher": "noticed", "lower": "inverts", "equivalent": "unnoticed"}
RANKED = {"understood": ACTUAL_UNDERSTANDING, "flatters": FAIRNESS, "liked": SATISFACTION}
HELPFUL = {"reveals", "understood"}
HARMFUL = {"reassures", "inverts", "flatters"}


def advice(found: Result) -> list[Result]:
    """A row for everyone and for each role, with a cell for each explanation."""
    if len(found["explanations"]) < 2:
        return []
    everyone: Result = {
        "levels": {},
        "label": "Everyone",
        "n": sum(e["n"] for e in found["explanations"]),
    }
    return [_row(found, role) for role in (everyone, *found["roles"])]


def _row(found: Result, role: Result) -> Result:
    where: Where = role["levels"]
    marks: dict[str, list[str]] = {e["label"]: [] for e in found["explanations"]}
    for label, mark in _marks(found, where):
        if mark not in marks[label] and not (mark == "noticed" and "reveals" in marks[label]):
            marks[label].append(mark)
    # A role is too small a sample to clear an explanation that harms people on the whole.
    harmful = {
        label for who in (where, {}) for label, mark in _marks(found, who) if mark in HARMFUL
    }
    serving = [
        e["label"]
        for e in found["explanations"]
        if e["kind"] != CONTROL and HELPFUL & {*marks[e["label"]]}
        if e["label"] not in harmful
    ]
    alike = _all_alike(found, where)
    unmarked = "Much like the others" if alike else "No clear gain"
    return {
        "levels": where,
        "label": role["label"],
        "n": role["n"],
        "serving": serving,
        "verdict": _verdict(serving, alike),
        "text": " ".join(_reasons(found, where, marks)),
        "cells": [
            {
                "explanation": label,
                "serves": label in serving,
                "marks": [{"tone": MARKS[mark][0], "text": MARKS[mark][1]} for mark in own],
                "otherwise": "For comparison" if explanation["kind"] == CONTROL else unmarked,
            }
            for explanation, (label, own) in zip(found["explanations"], marks.items(), strict=True)
        ],
    }


def _marks(found: Result, role: Where) -> Iterator[tuple[str, str]]:
    for pair in found["detection"]:
        gaps = among(pair["gap"], role)
        noticed = with_verdict(gaps, "higher")
        # Without a control, noticing the bias is the only evidence that there can be.
        wider = (
            with_verdict(among(pair["widening"], role), "higher") if pair["widening"] else noticed
        )
        yield from ((label, "reveals") for label in wider if label in noticed)
        yield from (
            (r["label"], GAP_MARKS[r["verdict"]]) for r in gaps if r["verdict"] in GAP_MARKS
        )
    for classifier in found["reassurance"]:
        for label in with_verdict(among(classifier["lift"], role), "higher"):
            yield label, "reassures"
    if not found["reassurance"] and any(c["biased"] for c in found["classifiers"]):
        yield from ((label, "flatters") for label in ahead(found, FAIRNESS, role))
    controls = {e["label"] for e in found["explanations"] if e["kind"] == CONTROL}
    for label, beaten in ahead(found, ACTUAL_UNDERSTANDING, role).items():
        if controls <= set(beaten):
            yield label, "understood"
    for label, beaten in ahead(found, SATISFACTION, role).items():
        if set(beaten) - controls:
            yield label, "liked"


def _all_alike(found: Result, role: Where) -> bool:
    rows = [
        row for name in (ACTUAL_UNDERSTANDING, FAIRNESS) for row in found["rankings"].get(name, [])
    ]
    rows += [row for pair in found["detection"] for row in pair["widening"] or pair["gap"]]
    return {row["verdict"] for row in among(rows, role)} == {"equivalent"}


def _verdict(serving: list[str], alike: bool) -> str:
    if serving:
        return f"{capfirst(listed(serving))} {'serves' if len(serving) == 1 else 'serve'} them."
    if alike:
        return "The explanations serve them about equally."
    return f"The evidence is {THIN} which explanation serves them."


def _reasons(found: Result, role: Where, marks: dict[str, list[str]]) -> Iterator[str]:
    sentences = {
        "reveals": "The bias showed with {}.",
        "noticed": "They noticed the bias with {}, but a gain from explaining is not established.",
        "reassures": "With {} the biased classifier seemed fairer than without any explanation.",
        "inverts": "With {} the biased classifier seemed the fairer one.",
    }
    for mark, sentence in sentences.items():
        if labels := [label for label, own in marks.items() if mark in own]:
            yield sentence.format(listed(labels))
    for mark, measure in RANKED.items():
        marked = [label for label, own in marks.items() if mark in own]
        yield from ranking_sentences(found, measure, role, marked)
