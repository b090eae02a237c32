"""A survey exported from Qualtrics as QSF."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.utils.html import strip_tags

from audit.intake.limits import check_size
from explainers.errors import InputError
from studies.scale_import.found import Found, Question

Payload = dict[str, Any]
MULTIPLE = ("MAVR", "MAHR", "MACOL", "MSB")
MOST_POINTS = 11
LARGEST_FILE = 5_000_000


def read_qsf(content: bytes, name: str) -> Found:
    check_size(name, len(content), LARGEST_FILE)
    try:
        return _read(json.loads(content, object_hook=_storable)["SurveyElements"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{name} is not a Qualtrics survey. In Qualtrics, choose Tools, Import/Export, "
            "Export survey, and upload the .qsf file unchanged."
        ) from None


def _storable(payload: Payload) -> Payload:
    """PostgreSQL refuses the NUL character, which JSON can spell."""
    return {k: v.replace("\0", "") if isinstance(v, str) else v for k, v in payload.items()}


def _read(elements: list[Payload]) -> Found:
    payloads = _in_order(elements)
    # Single questions that share their answers are a Likert scale laid out a question at a time.
    shared = Counter(_labels(p, "Choice") for p in payloads if p["QuestionType"] == "MC")
    found = Found()
    for payload in payloads:
        tag = _tag(payload)
        questions = list(_questions(payload, shared, found.notes))
        if not questions:
            found.notes.append(f"{tag} was left out: Evenhand has no such kind of question.")
        elif payload.get("DisplayLogic"):
            found.notes.append(f"{tag} is asked of everyone: its display logic was not imported.")
        found.questions += questions
    return found


def _in_order(elements: list[Payload]) -> list[Payload]:
    """The questions in their blocks' order, without those in the survey's bin."""
    questions = {e["Payload"]["QuestionID"]: e["Payload"] for e in elements if e["Element"] == "SQ"}
    blocks = [b for e in elements if e["Element"] == "BL" for b in _keyed(e["Payload"]).values()]
    placed = (
        entry["QuestionID"]
        for block in blocks
        if block["Type"] != "Trash"
        for entry in block.get("BlockElements", [])
        if entry["Type"] == "Question"
    )
    return [questions[key] for key in dict.fromkeys(placed)]


def _questions(payload: Payload, shared: Counter[Any], notes: list[str]) -> Iterator[Question]:
    tag, text = _tag(payload), _text(payload["QuestionText"])
    if (row_settings := _row_settings(payload, notes)) is not None:
        for number, label in enumerate(_labels(payload, "Choice"), 1):
            wording: Payload = {"text": label or text, "hint": text if label else ""}
            if row_settings["kind"] == "differential":
                wording = {"text": text, "labels": [end.strip() for end in label.split(":")]}
            yield Question(f"{tag}, row {number}", row_settings | wording, f"{tag}_{number}", tag)
    elif (settings := _single_settings(payload, shared, notes)) is not None:
        yield Question(tag, settings | {"text": text}, tag)


def _row_settings(payload: Payload, notes: list[str]) -> Payload | None:
    """What the rows share, for a question that has rows."""
    match payload["QuestionType"], payload.get("Selector"), payload.get("SubSelector"):
        case "Matrix", "Likert", "SingleAnswer" | "DL":
            return _likert(payload, "Answer", notes)
        case "Matrix", "Bipolar", _:
            return _likert(payload, "Answer", notes) | {"kind": "differential"}
        case "Slider", _, _:
            slider = payload["Configuration"]
            return {
                "kind": "slider",
                "minimum": slider["CSSliderMin"],
                "maximum": slider["CSSliderMax"],
                "whole": not int(slider.get("NumDecimals", 0)),
            }
        case "TE", "FORM", _:
            return {"kind": "text"}
    return None


def _single_settings(payload: Payload, shared: Counter[Any], notes: list[str]) -> Payload | None:
    labels = _labels(payload, "Choice")
    options = [{"value": str(number), "label": label} for number, label in enumerate(labels, 1)]
    match payload["QuestionType"]:
        case "MC" if payload["Selector"] in MULTIPLE:
            return {"kind": "choice", "options": options, "multiple": True}
        case "MC" if shared[labels] > 1 and 2 < len(labels) <= MOST_POINTS:
            return _likert(payload, "Choice", notes)
        case "MC":
            return {"kind": "choice", "options": options}
        case "RO":
            return {"kind": "ranking", "options": options}
        case "TE":
            rule = payload.get("Validation", {}).get("Settings", {}).get("ContentType")
            return {"kind": "number", "whole": False} if rule == "ValidNumber" else {"kind": "text"}
    return None


def _likert(payload: Payload, part: str, notes: list[str]) -> Payload:
    points = _entries(payload, part)
    for key, analysed in _keyed(payload.get("AnalyzeChoices")).items():
        if analysed == "No" and key in points:
            notes.append(
                f'{_tag(payload)}: "{points.pop(key)}" is no scale point and was left out.'
            )
    recoded = _keyed(payload.get("RecodeValues"))
    codes = [float(recoded.get(key, key)) for key in points] if recoded else []
    falling = bool(codes) and codes == sorted(codes, reverse=True)
    if not falling and codes != sorted(codes):
        notes.append(
            f"{_tag(payload)} is scored in the order shown: its recoding was not imported."
        )
    labels = list(points.values())
    return {"kind": "likert", "points": len(labels), "labels": labels, "reversed": falling}


def _entries(payload: Payload, part: str) -> dict[str, str]:
    """The choices or the answers by their ids, in the order shown."""
    entries = _keyed(payload.get(f"{part}s"))
    order = map(str, payload.get(f"{part}Order") or entries)
    return {key: _text(entries[key]["Display"]) for key in order}


def _labels(payload: Payload, part: str) -> tuple[str, ...]:
    return tuple(_entries(payload, part).values())


def _keyed(entries: Any) -> Payload:
    # Qualtrics writes a mapping as a list when its keys count up from 0.
    if isinstance(entries, list):
        return {str(key): entry for key, entry in enumerate(entries)}
    return entries or {}


def _tag(payload: Payload) -> str:
    return str(payload.get("DataExportTag") or payload["QuestionID"])


def _text(markup: Any) -> str:
    spaced = re.sub(r"<(br|/p|/div|/li)\b", r" <\1", str(markup))
    return " ".join(html.unescape(strip_tags(spaced)).split())
