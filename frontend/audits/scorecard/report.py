"""What the scorecard page and the report's section both show."""

from typing import Any

from audit.models import Run
from audit.runs.fairness.results import names
from audit.runs.scorecard.results import scorecard
from frontend.audits.scorecard import charts as drawn
from frontend.audits.scorecard import tables


def context(run: Run) -> dict[str, Any]:
    card = scorecard(run)
    outcome = "who were qualified" if run.settings.get("truth") else "selected in the record"
    return tables.groups(card, names(run)) | {
        "card": card,
        "headlines": tables.headlines(card),
        "properties": tables.properties(card),
        "deletion": drawn.deletion(card),
        "coverage": drawn.coverage(card),
        "reliability": drawn.reliability(card, outcome),
        "outcome": outcome,
    }
