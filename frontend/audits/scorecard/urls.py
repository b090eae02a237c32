from django.urls import path, re_path

from audit.runs.scorecard.similarity import KEY
from frontend.audits.scorecard import similarity, views

urlpatterns = [
    path("", views.overview, name="scorecard"),
    path("groups/", views.groups, name="scorecard_groups"),
    path("compare/", views.compare, name="scorecard_compare"),
    path("similarity/", similarity.similarity, name="scorecard_similarity"),
    re_path(rf"^similarity/(?P<key>{KEY})/$", similarity.variation, name="scorecard_variation"),
]
