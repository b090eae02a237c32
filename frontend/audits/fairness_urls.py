from django.urls import path

from frontend.audits import fairness

urlpatterns = [
    path("", fairness.plain_page, {"page": "selection"}, name="fairness"),
    *(
        path(f"{page}/", fairness.plain_page, {"page": page}, name=f"fairness-{page}")
        for page in fairness.PLAIN_PAGES
        if page != "selection"
    ),
    path("strata/", fairness.strata, name="fairness-strata"),
    path("thresholds/", fairness.thresholds, name="fairness-thresholds"),
    path("swaps/", fairness.swaps, name="fairness-swaps"),
    path("swaps/probes.csv", fairness.probes, name="fairness-probes"),
    path("alternatives/", fairness.alternatives, name="fairness-alternatives"),
    path(
        "alternatives/<int:classifier_id>/audit/",
        fairness.audit_alternative,
        name="fairness-audit-alternative",
    ),
    path("<slug:name>.csv", fairness.table, name="fairness-table"),
]
