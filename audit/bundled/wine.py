"""scikit-learn's wine data as a case of three classes (Forina et al., from the UCI repository)."""

from audit import intake
from audit.models import Case

SLUG = "wine"
DECISION = "grape"
GRAPES = ("A", "B", "C")
LABELS = {
    "alcalinity_of_ash": "Alkalinity",
    "nonflavanoid_phenols": "Other phenols",
    "color_intensity": "Colour intensity",
    "od280/od315_of_diluted_wines": "Light absorption",
}


def install() -> Case:
    if case := Case.objects.filter(bundled=SLUG).order_by("pk").first():
        return case
    from sklearn.datasets import load_wine

    measurements, grapes = load_wine(return_X_y=True, as_frame=True)
    settings = {
        "name": "Italian wines",
        "task": "multiclass",
        "decision": DECISION,
        "source": "Chemical analyses by M. Forina and others, from the UCI Machine Learning "
        "Repository, as shipped with scikit-learn.",
        "columns": {name: {"label": label} for name, label in LABELS.items()},
    }
    frame = measurements.round(3).assign(**{DECISION: [GRAPES[grape] for grape in grapes]})
    return intake.store_case(frame, settings, owner=None, bundled=SLUG)
