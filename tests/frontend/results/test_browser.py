"""From the rehearsal button to the findings, on a phone, with every page checked on the way."""

from playwright.sync_api import expect

from audit import jobs
from studies.models import Answer, Rehearsal
from tests.frontend.audits.test_browser import check, follow, press
from tests.studies.factories import make_hiring


def test_a_researcher_rehearses_and_reads_the_results(page, sign_in, researcher):
    make_hiring(researcher, open=False)
    sign_in(researcher)
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto("/results/")
    follow(page, "Rehearsal")
    page.get_by_label("People who arrive").fill("96")
    page.get_by_label("Repeats, for power").fill("5")
    effect = page.get_by_role("group", name="Effect 1")
    effect.get_by_label("Score").select_option("Actual understanding")
    effect.get_by_label("Explanation", exact=True).select_option("Counterfactual")
    effect.get_by_label("Standard deviations").fill("1.3")
    press(page, "Rehearse")
    expect(page.get_by_text("The rehearsal is running")).to_be_visible()
    # The page refreshes itself, and a test database cannot be read while a job writes to it.
    page.goto("about:blank")
    jobs.finish(Rehearsal.objects.get().batch)

    page.goto("/results/hiring/rehearsal/")
    expect(page.get_by_text("How often each test succeeded in 5 repeats")).to_be_visible()
    page.get_by_role("link", name="Read its analysis").click()
    expect(page.get_by_text("Not yet registered")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    follow(page, "Perceived against measured")
    expect(page.get_by_text("Counterfactual serves them.").first).to_be_visible()
    follow(page, "Open answers")
    page.get_by_placeholder("Tags, with commas between").first.fill("Detail")
    press(page, "Save the tags")
    expect(page.get_by_role("link", name="detail · 1")).to_be_visible()
    assert Answer.objects.filter(tags__isnull=False).count() == 1
    page.goto("/results/hiring/power/")
    check(page)
