from django.urls import path

from frontend.results import answers, power, rehearsal, views

app_name = "results"
urlpatterns = [
    path("", views.index, name="index"),
    # A study's pages lie one level deeper, so that no slug can collide with this.
    path("power/", power.calculator, name="calculator"),
    path("<slug:slug>/perceived/", views.perceived, name="perceived"),
    path("<slug:slug>/analysis/", views.analysis, name="analysis"),
    path("<slug:slug>/answers/", answers.read_and_tag, name="answers"),
    path("<slug:slug>/power/", power.power, name="power"),
    path("<slug:slug>/rehearsal/", rehearsal.rehearsal, name="rehearsal"),
    path("<slug:slug>/download/<str:what>", views.download, name="download"),
]
