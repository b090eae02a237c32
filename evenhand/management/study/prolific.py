"""The actions that deal with Prolific."""

import os
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import OutputWrapper

from evenhand.management.study import Options, add_parsers
from explainers.errors import InputError
from studies.access import study_named
from studies.models import PaymentList, Study
from studies.prolific import payments, reconciliation
from studies.prolific.demographics import fetch_demographics, merge_demographics
from studies.prolific.draft import create_draft, require_signed_links
from studies.prolific.pay import pence


def add_actions(actions: Any) -> None:
    parsers = add_parsers(actions, ACTIONS)
    parsers["draft"].add_argument("--description", required=True, help="shown on Prolific")
    parsers["draft"].add_argument("--project", default="", help="the Prolific project's id")
    parsers["signed"].add_argument("--workspace", required=True, help='its id; "" turns it off')
    parsers["demographics"].add_argument("--file", type=Path, help="instead of fetching it")
    parsers["bonus"].add_argument(
        "--amount", help="each finisher's bonus in all, apart from points, in pounds or dollars"
    )
    for name in ("approve", "bonus"):
        parsers[name].add_argument(
            "--again", type=int, metavar="LIST", help="print an earlier list"
        )


def draft(options: Options, stdout: OutputWrapper) -> None:
    """Create the study's unpublished draft on Prolific, with its link and codes."""
    details = {name: options[name] for name in ("description", "project")}
    draft_id = create_draft(study_named(options["slug"]), token=_token(), **details)
    stdout.write(f"The draft {draft_id} is on Prolific. Publish it there.")


def signed(options: Options, stdout: OutputWrapper) -> None:
    """Admit from Prolific only by links that it signed for your workspace."""
    require_signed_links(study_named(options["slug"]), workspace=options["workspace"])
    stdout.write(f"Links from Prolific {'must' if options['workspace'] else 'need not'} be signed.")


def reconcile(options: Options, stdout: OutputWrapper) -> None:
    """Read Prolific's submissions, free reopened places, and list every mismatch."""
    study = study_named(options["slug"])
    count = reconciliation.reconcile(study, token=_token())
    mismatches = reconciliation.mismatches(study)
    stdout.write(f"Submissions: {count}. Mismatches: {len(mismatches)}.")
    for mismatch in mismatches:
        stdout.write(f"{mismatch.person.prolific_pid}  {mismatch.message}")


def demographics(options: Options, stdout: OutputWrapper) -> None:
    """Merge Prolific's demographic export."""
    study = study_named(options["slug"])
    if file := options["file"]:
        stdout.write(str(merge_demographics(study, content=file.read_bytes(), name=file.name)))
    else:
        stdout.write(str(fetch_demographics(study, token=_token())))


def approve(options: Options, stdout: OutputWrapper) -> None:
    """Print the finishers to approve who are on no earlier list."""
    _print_lists(study_named(options["slug"]), PaymentList.Kind.APPROVE, options, stdout)


def bonus(options: Options, stdout: OutputWrapper) -> None:
    """Print the bonuses that no earlier list gave."""
    study = study_named(options["slug"])
    if options["amount"] is not None:
        payments.set_bonus(study, amount=pence(options["amount"]))
    _print_lists(study, PaymentList.Kind.BONUS, options, stdout)


def _print_lists(study: Study, kind: str, options: Options, stdout: OutputWrapper) -> None:
    """Only the lists go to standard output, so that it can be saved or pasted as it is."""
    notes = OutputWrapper(options.get("stderr") or sys.stderr)
    if (number := options["again"]) is None:
        lists = payments.make_lists(study, kind=kind)
    elif not (lists := list(study.payment_lists.filter(kind=kind, pk=number))):
        raise InputError(f"This study has no such list {number}. Its Prolific page shows them all.")
    for listed in lists:
        notes.write(f"{listed}, for the Prolific study {listed.prolific_study_id}:")
        stdout.write(payments.as_text(listed))
    if not lists:
        notes.write("Nobody new is due.")


def _token() -> str:
    # Not an option, because a command line is visible to others and kept in the shell's history.
    if token := os.environ.get("PROLIFIC_API_TOKEN"):
        return token
    raise InputError("Set PROLIFIC_API_TOKEN to an API token from your Prolific settings.")


ACTIONS = {
    "draft": draft,
    "signed": signed,
    "reconcile": reconcile,
    "demographics": demographics,
    "approve": approve,
    "bonus": bonus,
}
