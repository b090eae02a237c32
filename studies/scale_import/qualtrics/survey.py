"""A survey's questions, in the order in which its respondents meet them."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from audit.tables.limits import check_size
from explainers.characters import all_storable
from explainers.errors import InputError
from studies.scale_import.found import Found
from studies.scale_import.qualtrics.payloads import Payload, keyed, labels, tag_of
from studies.scale_import.qualtrics.questions import OPTIONAL, NotImportable, read_question

LARGEST_FILE = 5_000_000
# What JSON of another shape than expected can raise.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def read_qsf(content: bytes, name: str) -> Found:
    check_size(name, len(content), LARGEST_FILE)
    try:
        return _read(all_storable(json.loads(content)["SurveyElements"]))
    except MISSHAPEN:
        raise InputError(
            f"{name} is not a Qualtrics survey. In Qualtrics, choose Tools, Import/Export, "
            "Export survey, and upload the .qsf file unchanged."
        ) from None


def _read(elements: list[Payload]) -> Found:
    found = Found(is_survey=True)
    asked = list(_asked(elements, found.notes))
    shared_answers = _shared_answers([payload for payload, _ in asked])
    for payload, for_some in asked:
        tag = tag_of(payload)
        try:
            own = read_question(payload, shared_answers)
        except NotImportable as reason:
            found.notes.append(f"{tag} was left out: {reason}")
            continue
        except MISSHAPEN:
            found.notes.append(f"{tag} was left out: its settings could not be read.")
            continue
        if for_some or payload.get("DisplayLogic"):
            own.notes.append(
                f"{tag} was asked of some people only. Its logic was not imported, "
                "so everyone sees it and may skip it."
            )
            for question in own.questions:
                question.settings |= OPTIONAL
        found.questions += own.questions
        found.notes += own.notes
    return found


def _shared_answers(payloads: list[Payload]) -> set[tuple[str, ...]]:
    offered: Counter[tuple[str, ...]] = Counter()
    for payload in payloads:
        with suppress(*MISSHAPEN):
            if payload["QuestionType"] == "MC":
                offered[tuple(labels(payload, "Choice").values())] += 1
    return {answers for answers, times in offered.items() if times > 1}


def _asked(elements: list[Payload], notes: list[str]) -> Iterator[tuple[Payload, bool]]:
    """Each question once, beside whether only some respondents get to it."""
    stored = {payload["QuestionID"]: payload for payload in _payloads(elements, "SQ")}
    for block, for_some in _blocks(elements, notes):
        for entry in block.get("BlockElements") or []:
            if payload := stored.pop(entry.get("QuestionID"), None):
                yield payload, for_some


def _blocks(elements: list[Payload], notes: list[str]) -> list[tuple[Payload, bool]]:
    """Blocks are stored in the order of their making; the survey flow says which are shown when."""
    stored = [block for each in _payloads(elements, "BL") for block in keyed(each).values()]
    blocks = [block for block in stored if block["Type"] != "Trash"]
    flows = _payloads(elements, "FL")
    if not flows:
        return [(block, False) for block in blocks]
    reached: dict[str, bool] = {}
    for block_id, for_some in _flow(flows[0], for_some=False):
        reached[block_id] = for_some and reached.get(block_id, True)
    by_id = {block["ID"]: block for block in blocks}
    notes += [
        f'The block "{block.get("Description")}" was left out: it is not in the survey flow.'
        for block in blocks
        if block["ID"] not in reached and block.get("BlockElements")
    ]
    return [(by_id[key], for_some) for key, for_some in reached.items() if key in by_id]


def _flow(element: Payload, *, for_some: bool) -> Iterator[tuple[str, bool]]:
    inner = list(keyed(element.get("Flow")).values())
    if element.get("Type") in ("Block", "Standard", "Default"):
        yield element["ID"], for_some
    draws_some = int(element.get("SubSet") or len(inner)) < len(inner)
    for each in inner:
        yield from _flow(each, for_some=for_some or draws_some or element.get("Type") == "Branch")


def _payloads(elements: list[Payload], kind: str) -> list[Payload]:
    return [each["Payload"] for each in elements if each["Element"] == kind and each["Payload"]]
