"""The actions that write a study's data and findings to a folder."""

from pathlib import Path
from typing import Any

from django.core.management.base import OutputWrapper

from studies.access import study_named

Options = dict[str, Any]


def add_actions(actions: Any) -> None:
    for name, act, extra, meaning in (
        ("export", export, "--xlsx", "also write the tables as one workbook, data.xlsx"),
        ("analyse", analyse, "--bundle", "also write the replication bundle, replication.zip"),
    ):
        parser = actions.add_parser(name, help=act.__doc__, description=act.__doc__)
        parser.set_defaults(act=act)
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--out", metavar="DIR", type=Path, required=True)
        parser.add_argument("--simulated", action="store_true", help="use the last rehearsal alone")
        parser.add_argument(extra, action="store_true", help=meaning)


def export(options: Options, stdout: OutputWrapper) -> None:
    """Write the participants, trials and answers as CSV, with a codebook."""
    from studies.analysis.dataset import load_dataset
    from studies.export.files import as_csv, as_workbook, tidy_tables, write_files

    data = load_dataset(study_named(options["slug"]), simulated=options["simulated"])
    tables = tidy_tables(data)
    workbook = {"data.xlsx": as_workbook(tables)} if options["xlsx"] else {}
    write_files(options["out"], as_csv(tables) | workbook)
    stdout.write(f"Exported {_people(len(data.people), options)} to {options['out']}.")


def analyse(options: Options, stdout: OutputWrapper) -> None:
    """Write the analysis as report.html and analysis.json, with LaTeX tables and SVG charts."""
    from frontend.results.report import report_files
    from studies.analysis.dataset import load_dataset
    from studies.analysis.sections import analyse
    from studies.export.bundle import replication_bundle
    from studies.export.files import write_files

    data = load_dataset(study_named(options["slug"]), simulated=options["simulated"])
    analysis = analyse(data)
    bundle = {"replication.zip": replication_bundle(data, analysis)} if options["bundle"] else {}
    write_files(options["out"], report_files(analysis) | bundle)
    report = options["out"] / "report.html"
    stdout.write(f"Analysed {_people(analysis['analysed'], options)}. Open {report}.")


def _people(count: int, options: Options) -> str:
    kind = "simulated" if options["simulated"] else "real"
    return f"{count:,} {kind} participant{'s' * (count != 1)}"
