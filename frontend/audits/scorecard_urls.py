from django.urls import path, re_path

from audit.runs.scorecard_similarity import KEY
from frontend.audits import scorecard, scorecard_similarity

urlpatterns = [
    path("", scorecard.overview, name="scorecard"),
    path("groups/", scorecard.groups, name="scorecard_groups"),
    path("compare/", scorecard.compare, name="scorecard_compare"),
    path("similarity/", scorecard_similarity.similarity, name="scorecard_similarity"),
    re_path(
        rf"^similarity/(?P<key>{KEY})/$", scorecard_similarity.variation, name="scorecard_variation"
    ),
]
