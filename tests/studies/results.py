"""What tests of results share: people with chosen answers, and the commands' files."""

import csv
import json
from io import StringIO

from django.core.management import call_command

from studies.analysis.dataset import load_dataset
from studies.analysis.sections import analyse
from studies.rehearsal.scenario import Scenario, Shift
from studies.rehearsal.simulation import rehearse
from tests.studies.factories import arrive, walk


def study_command(*words):
    out = StringIO()
    call_command("study", *map(str, words), stdout=out)
    return out.getvalue()


def exported(study, folder, *options):
    study_command("export", study.slug, "--out", folder, *options)
    return {
        path.stem: list(csv.DictReader(StringIO(path.read_bytes().decode(), newline="")))
        for path in folder.glob("*.csv")
    }


def take_part(study, until=None, **answers):
    return walk(arrive(study), {item: str(value) for item, value in answers.items()}, until=until)


def simulate(study, people, *shifts, **scenario):
    stated = tuple(Shift.parse(*shift.split()) for shift in shifts)
    return rehearse(study, Scenario(people, shifts=stated, **{"dropout": 0} | scenario))


def analysed(study, simulated=False):
    """Through strict JSON, so that every test also refuses NaN."""
    analysis = analyse(load_dataset(study, simulated=simulated))
    return json.loads(json.dumps(analysis, allow_nan=False))
