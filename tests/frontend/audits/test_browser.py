"""From a file to a signed report, in a browser, with every page checked on the way."""

from playwright.sync_api import expect

from audit.models import Run
from tests.audit.factories import applicants, finished
from tests.audit.saved_run import saved_run
from tests.chromium import assert_axe_passes
from tests.frontend.audits.reading import url

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


def check(page):
    """Axe finds nothing, and a phone need not scroll sideways."""
    page.wait_for_load_state()
    assert_axe_passes(page, runOnly=WCAG)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    check(page)


def test_from_upload_to_signed_report(page, sign_in, auditor, tmp_path):
    people = applicants(200)
    people["hired"] = people.hired.map({"yes": "Offer made", "no": "Rejected"})
    people.loc[:9, "hired"] = "Withdrawn"
    people.to_csv(tmp_path / "export.csv", index=False, sep=";")
    sign_in(auditor)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(url("index"))
    follow(page, "Upload a file")
    page.get_by_label("The candidates").set_input_files(tmp_path / "export.csv")
    press(page, "Upload and preview")
    page.get_by_role("group", name="test_score").get_by_label("Shown as").fill("Reasoning test")
    check(page)
    press(page, "Continue")
    page.get_by_role("radiogroup", name="Offer made").get_by_label("Selected", exact=True).check()
    page.get_by_text("Add stages from the statuses").click()
    check(page)
    press(page, "Continue")
    page.get_by_label("logistic regression").check()
    page.get_by_text("Set limits, costs and units").click()
    page.get_by_role("group", name="sport").get_by_label("Advice may make").select_option(
        "No change"
    )
    check(page)
    press(page, "Start the audit")
    expect(page.get_by_text("Auditing 190 candidates")).to_be_visible()
    check(page)

    run = finished(Run.objects.get())
    page.wait_for_url(f"**{url('run', run.pk)}")
    women = page.locator(".findings > li", has_text="27% of them were selected (23 of 85)")
    expect(women).to_contain_text("Women were selected less often")
    women.get_by_text("Accept or dismiss").first.click()
    check(page)
    women.get_by_role("button", name="Accept").first.click()
    expect(women).to_contain_text("Accepted by audrey")
    follow(page, "How it decides")
    follow(page, "Candidates")
    follow(page, "0011")
    expect(page.locator(".options > li")).to_have_count(3)
    follow(page, "One-page explanation")
    assert page.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") == 1

    page.go_back()
    follow(page, "Record")
    page.get_by_label("A note for the report").fill("The export was checked.")
    press(page, "Add the note")
    page.get_by_label("Your conclusion").fill("Women were rejected more often.")
    page.get_by_label("I understand").check()
    press(page, "Sign as audrey")
    follow(page, "Open the report")
    for words in ("Signed by audrey", "Women were rejected more", "was checked", "Withdrawn: 10"):
        expect(page.locator("main")).to_contain_text(words)


def test_an_edit_shows_its_decision_without_a_reload(page, sign_in, auditor):
    run, people = saved_run(auditor), applicants()
    sign_in(auditor)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(url("edit", run.pk, people.test_score.idxmin()))
    expect(page.locator(".decision")).to_contain_text("Rejected")
    page.get_by_label("Experience").fill("14")
    page.get_by_label("Reasoning test").fill("99")
    expect(page.locator(".decision")).to_contain_text("Selected")
    expect(page.get_by_role("status")).to_contain_text("Selected, with a score of")
    expect(page.get_by_label("Reasoning test")).to_be_focused()
    check(page)
    page.goto(url("case", run.case_id))
    check(page)
