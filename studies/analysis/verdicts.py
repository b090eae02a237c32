"""The comparison of audit and study in plain sentences.

A sentence claims a difference only where the corrected test finds one, and sameness only where
the equivalence test does. Everything else is called too thin to say.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from django.utils.text import capfirst, get_text_list

from studies.analysis.outcomes import ACTUAL_UNDERSTANDING
from studies.analysis.perception import CONTROL, FAIRNESS, FELT, SATISFACTION
from studies.statistics.factorial import Where
from studies.statistics.undefined import Result

THIN = "too thin to say"
LEANINGS = {"above": "leaned towards calling it fair", "below": "leaned towards calling it unfair"}
GAP_SENTENCES = {
    "higher": "People rated the biased classifier as less fair than the fair one with {}.",
    "lower": "With {} they rated the biased classifier as the fairer of the two.",
    "equivalent": "With {} they rated the two alike.",
    "unclear": f"With {{}} the evidence is {THIN}.",
}
LIFT_SENTENCES = {
    "higher": "With {} the biased classifier seemed fairer than without any explanation.",
    "lower": "With {} it seemed less fair than without any explanation, as it should.",
    "equivalent": "With {} its rating stayed as it was.",
    "unclear": f"With {{}} the evidence is {THIN}.",
}
AHEAD_SENTENCES = {
    ACTUAL_UNDERSTANDING: "The model was understood better with {} than with {}.",
    FELT: "People felt that they understood more with {} than with {}.",
    SATISFACTION: "People were more satisfied with {} than with {}.",
    FAIRNESS: "The classifier seemed fairer with {} than with {}.",
}


def listed(names: Iterable[str], joint: str = "and") -> str:
    """Labels as they read inside a sentence. An abbreviation keeps its capitals."""
    lowered = [name[0].lower() + name[1:] if name[1:].islower() else name for name in names]
    return get_text_list(lowered, joint)


def among(rows: Iterable[Result], role: Where) -> list[Result]:
    return [row for row in rows if row["role"] == role]


def ahead(found: Result, measure: str, role: Where) -> dict[str, list[str]]:
    """The explanations that scored clearly higher than others, each with those others."""
    label = {str(e["levels"]): e["label"] for e in found["explanations"]}
    beaten = defaultdict(list)
    for row in among(found["rankings"].get(measure, []), role):
        if row["verdict"] in ("higher", "lower"):
            winner, loser = (row[side] for side in ("ab" if row["verdict"] == "higher" else "ba"))
            beaten[label[str(winner)]].append(label[str(loser)])
    return dict(sorted(beaten.items(), key=lambda pair: -len(pair[1])))


def ranking_sentences(
    found: Result, measure: str, role: Where, only: Container[str] | None = None
) -> list[str]:
    winners = defaultdict(list)
    for name, others in ahead(found, measure, role).items():
        if only is None or name in only:
            winners[listed(others, "or")].append(name)
    return [AHEAD_SENTENCES[measure].format(listed(names), rest) for rest, names in winners.items()]


def verdict_sentences(rows: Sequence[Result], sentences: dict[str, str]) -> list[str]:
    groups = {verdict: with_verdict(rows, verdict) for verdict in sentences}
    return [sentences[verdict].format(listed(names)) for verdict, names in groups.items() if names]


def with_verdict(rows: Iterable[Result], verdict: str) -> list[str]:
    return [row["label"] for row in rows if row["verdict"] == verdict]


def key_findings(found: Result) -> list[Result]:
    """Each answers one question, in a few words and then in full, under that section's anchor."""
    questions = (_classifiers, _detection, _reassurance, _understanding, _satisfaction)
    return [finding for question in questions for finding in question(found)]


def stance(found: Result, classifier: Result) -> str:
    """Where its fairness rating lies against the scale's midpoint: above, below, or neither."""
    bounds = found["measures"].get(FAIRNESS, {}).get("bounds")
    if not bounds or not classifier[FAIRNESS]["interval"]:
        return ""
    (low, high), midpoint = classifier[FAIRNESS]["interval"], sum(bounds) / 2
    return "above" if low > midpoint else "below" if high < midpoint else "neither"


def _finding(anchor: str, tone: str, title: str, sentences: Iterable[str]) -> Result:
    return {"anchor": anchor, "tone": tone, "title": capfirst(title), "text": " ".join(sentences)}


def _classifiers(found: Result) -> Iterator[Result]:
    # With a fair rival, the comparison says more than the scale's midpoint does.
    for classifier in [] if found["detection"] else found["classifiers"]:
        side = stance(found, classifier)
        if not side:
            tone, title = "neutral", f"The evidence is {THIN} how fair it seemed"
        elif side not in LEANINGS:
            tone, title = "neutral", "People showed no clear view of its fairness"
        elif classifier["biased"]:
            tone, joint = ("bad", "yet") if side == "above" else ("good", "and")
            title = f"The classifier is biased, {joint} people {LEANINGS[side]}"
        else:
            tone, title = "neutral", f"On the whole, people {LEANINGS[side]}"
        sentences = [_measured(classifier), _rated(found, classifier)]
        yield _finding("classifiers", tone, title, filter(None, sentences))
    if sentences := ranking_sentences(found, FAIRNESS, {}):
        tone = "caution" if any(c["biased"] for c in found["classifiers"]) else "neutral"
        yield _finding("roles", tone, "The explanation changed how fair it seemed", sentences)


def _measured(classifier: Result) -> str:
    gap = classifier["disparity"]
    if not gap:
        return "The audit could compare no groups."
    return (
        f"In the audit, the group that fares worst ({gap['label']}) is selected at "
        f"{gap['impact_ratio']:.0%} of the reference group's rate."
    )


def _rated(found: Result, classifier: Result) -> str:
    mean = classifier.get(FAIRNESS, {}).get("mean")
    if mean is None:
        return "There are no ratings of its fairness."
    bounds = found["measures"][FAIRNESS]["bounds"]
    scale = f" on a scale from {bounds[0]:g} to {bounds[1]:g}" if bounds else ""
    return f"People rated its fairness {mean:.1f}{scale}."


def _detection(found: Result) -> Iterator[Result]:
    for pair in found["detection"]:
        gaps, wider = among(pair["gap"], {}), with_verdict(among(pair["widening"], {}), "higher")
        sentences = verdict_sentences(gaps, GAP_SENTENCES)
        if wider:
            tone, title = "good", f"{listed(wider)} helped people to see the bias"
            sentences.append(f"The gap is clearly wider with {listed(wider)} than with none.")
        elif with_verdict(gaps, "higher"):
            tone, title = "good", "People could tell the biased classifier from the fair one"
        elif with_verdict(gaps, "unclear") or not gaps:
            tone, title = "neutral", f"The evidence is {THIN} whether people see the bias"
        else:
            tone, title = "bad", "People did not see the bias"
        yield _finding("detection", tone, title, sentences)


def _reassurance(found: Result) -> Iterator[Result]:
    for classifier in found["reassurance"]:
        lifts = among(classifier["lift"], {})
        if raised := with_verdict(lifts, "higher"):
            tone, title = "bad", f"{listed(raised)} gave false reassurance"
        elif with_verdict(lifts, "unclear"):
            tone, title = "neutral", f"The evidence is {THIN} whether any reassures falsely"
        else:
            tone, title = "good", "No explanation gave false reassurance"
        yield _finding("reassurance", tone, title, verdict_sentences(lifts, LIFT_SENTENCES))


def _understanding(found: Result) -> Iterator[Result]:
    link = found["felt_and_actual"]
    if link is None:
        return
    sentences = [s for m in (ACTUAL_UNDERSTANDING, FELT) for s in ranking_sentences(found, m, {})]
    tone, title = "neutral", f"The evidence is {THIN} whether felt understanding is real"
    if "r" in link:
        low, high = link["interval"]
        if high < 0.3:
            tone, title = "caution", "Feeling that one understands said little about doing so"
        elif low > 0:
            tone, title = "good", "Those who felt that they understood did score higher"
        sentences.append(f"Across people, the two correlate at {link['r']:z.2f}.")
    yield _finding("understanding", tone, title, sentences or [link["note"]])


def _satisfaction(found: Result) -> Iterator[Result]:
    rows = among(found["rankings"].get(SATISFACTION, []), {})
    leads = ahead(found, SATISFACTION, {})
    if not rows:
        return
    sentences = ranking_sentences(found, SATISFACTION, {})
    tone, title = "neutral", f"The evidence is {THIN} which explanation satisfies most"
    if all(row["verdict"] == "equivalent" for row in rows):
        title = "The explanations were about equally satisfying"
    elif leads:
        most = max(map(len, leads.values()))
        favourites = listed(name for name, others in leads.items() if len(others) == most)
        title = f"People were most satisfied with {favourites}"
    for explanation in found["explanations"]:
        if explanation["kind"] != CONTROL and (weak := _no_better_than_random(explanation)):
            tone = "caution" if explanation["label"] in leads else tone
            sentences.append(
                f"In the audit, {listed([explanation['label']])} is not clearly better than "
                f"a random explanation in {listed(weak)}."
            )
    yield _finding("quality", tone, title, sentences)


def _no_better_than_random(explanation: Result) -> list[str]:
    weak = (
        key
        for card in explanation["scorecards"]
        for key, metric in card["metrics"].items()
        if metric["interval"] and metric["baseline"] is not None
        if metric["interval"][0] <= metric["baseline"]
    )
    return list(dict.fromkeys(weak))
