"""The action by which uploaded free text is read, edited or left out before it is shown."""

from pathlib import Path
from typing import Any

import yaml
from django.core.management.base import OutputWrapper

from evenhand.management.study import Options, add_parsers
from explainers.characters import all_storable
from explainers.errors import InputError
from studies.drafts.study_files import Writer
from studies.revisions.passages import passages_of, record_reading
from studies.revisions.snapshots import passages_shown
from studies.storage.access import study_named

HEADING = """\
# Participants would see these uploaded texts. Take out whatever could identify somebody.
# To leave a text or a single word out, write '' in its place. Keep the codes.
"""


def add_actions(actions: Any) -> None:
    ways = add_parsers(actions, {"texts": texts})["texts"].add_mutually_exclusive_group()
    ways.add_argument(
        "--accept", type=Path, metavar="FILE.yaml", help="the texts, as you want them"
    )
    ways.add_argument("--all", action="store_true", help="print those already read too")


def texts(options: Options, stdout: OutputWrapper) -> None:
    """Print the uploaded free text that is still to be read, or accept it from a file."""
    study = study_named(options["slug"])
    if options["accept"]:
        record_reading(study, _read(options["accept"]))
    passages = passages_of(study, passages_shown(study))
    unread = passages.filter(seen=False)
    if options["accept"]:
        stdout.write(f"Saved. {unread.count()} of {passages.count()} texts are still to be read.")
    elif listed := dict((passages if options["all"] else unread).values_list("key", "shown")):
        if hasattr(stdout, "reconfigure"):
            stdout.reconfigure(encoding="utf-8")
        stdout.write(
            HEADING + yaml.dump(listed, Dumper=Writer, sort_keys=False, allow_unicode=True)
        )
    else:
        stdout.write("# No text is left to read.")


def _read(path: Path) -> dict[str, str]:
    """Not through `read_yaml`, as a pool's CVs are longer than any file of settings."""
    remedy = "Each entry is a code, a colon and a text, as evenhand study texts prints them."
    try:
        given = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} cannot be read: {error}\n{remedy}") from None
    if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
        raise InputError(f"{path} is no file of texts. {remedy}")
    return all_storable(given)
