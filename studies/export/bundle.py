"""The replication bundle: all that a stranger needs to check the main results."""

from pathlib import Path
from typing import Any

from audit.files import strict_json
from explainers.errors import InputError
from studies.analysis.dataset import Dataset
from studies.analysis.outcomes import reversals
from studies.analysis.participation import public_reason
from studies.design.files import dump_design
from studies.design.protocol import Prolific
from studies.design.spec import Design
from studies.export.files import as_csv, as_zip, tidy_tables
from studies.export.tables import open_items
from studies.flow.frozen import frozen
from studies.models import Revision
from studies.statistics.undefined import Result

SCRIPT = Path(__file__).with_name("replicate.py")
README = """\
# {title}
{warning}
- `versions/`: each frozen design that somebody took part in, with its stimuli and right answers.
- `data/`: pseudonymous tables, described in `data/codebook.csv`. Open answers, Prolific's
  demographics and the wording of exclusions are left out, as they could identify somebody.
- `analysis.json`: the results, over the {analysed} people who completed and were not excluded.
- `replicate.py`: recomputes each scale's scores, reliability and ANOVA, and the planned contrasts,
  from `data/` with statsmodels, and compares them with `analysis.json`. Run `uv run replicate.py`,
  or install pandas and statsmodels and run `python replicate.py`.
"""
SIMULATED = "\n**Simulated data.** It was made up in a rehearsal, and shows nothing about people.\n"


def as_json(document: Any) -> bytes:
    return strict_json(document, indent=1).encode()


def replication_bundle(data: Dataset, analysis: Result) -> bytes:
    if data.revision is None:
        raise InputError(
            "A draft has no frozen design to bundle. Open or rehearse the study first."
        )
    tables = tidy_tables(data)
    del tables["demographics"]
    answers, people = tables["answers"], tables["participants"]
    tables["answers"] = answers[~answers.item.isin(open_items(data))]
    tables["participants"] = people.assign(excluded=people.excluded.map(public_reason))
    readme = README.format(
        title=data.design.title, warning=SIMULATED * data.simulated, analysed=analysis["analysed"]
    )
    files = {
        "README.md": readme.encode(),
        "replicate.py": SCRIPT.read_bytes(),
        "analysis.json": as_json(analysis | {"demographics": _asked_here(analysis)}),
        **{f"data/{name}": content for name, content in as_csv(tables).items()},
    }
    for revision in Revision.objects.filter(pk__in={data.revision.pk, *data.people.revision}):
        files |= _version(revision, data.design)
    return as_zip(files)


def _asked_here(analysis: Result) -> list[Result]:
    return [row for row in analysis["demographics"] if "kind" in row]


def _version(revision: Revision, latest: Design) -> dict[str, bytes]:
    design, folder = frozen(revision.pk).design, f"versions/{revision.number or 'draft'}"
    # The completion codes would let anybody claim to have finished; `leave_out` holds people's ids.
    stimuli = design.stimuli.model_copy(update={"leave_out": ()})
    public = design.model_copy(update={"prolific": Prolific(), "stimuli": stimuli})
    turned = reversals(design, latest)
    return {
        f"{folder}/design.yaml": dump_design(public).encode(),
        f"{folder}/stimuli.json": as_json(list(revision.stimuli.values("run", "position", "card"))),
        f"{folder}/frozen.json": as_json(
            {"hash": revision.hash, "reversed_from": turned, "material": revision.material}
        ),
    }
