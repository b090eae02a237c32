"""A run's first page: its findings, ranked, and the figures behind them."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from audit import reviews
from audit.models import Run
from frontend.audits.pages import render_run, reporting, run_view, signed_in
from frontend.audits.summary import summary_context

LEADING_FINDINGS = 5


@run_view
def overview(request: HttpRequest, run: Run) -> HttpResponse:
    context: dict[str, Any] = summary_context(run)
    findings = context["findings"]
    for finding in findings:
        finding["evidence"] = (
            f"{reverse('audits:' + finding['page'], args=[run.pk])}#{finding['anchor']}"
        )
    context["leading"], context["further"] = (
        findings[:LEADING_FINDINGS],
        findings[LEADING_FINDINGS:],
    )
    context["further_open"] = "all" in request.GET
    return render_run(request, run, "audits/overview.html", "overview", context)


@run_view
@require_POST
def decide(request: HttpRequest, run: Run) -> HttpResponse:
    with reporting(request):
        reviews.decide_finding(
            run=run,
            finding=request.POST.get("finding", ""),
            status=request.POST.get("status") or None,
            reason=request.POST.get("reason", ""),
            author=signed_in(request),
        )
        rank = request.POST.get("rank", "")
        if rank.isdecimal() and len(rank) < 6:
            query = {"all": 1} if int(rank) > LEADING_FINDINGS else None
            return redirect(
                reverse("audits:run", args=[run.pk], query=query, fragment=f"finding-{rank}")
            )
    return redirect("audits:run", run.pk)
