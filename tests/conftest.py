"""The standing cast, and the browser."""

import gc
import os
from random import Random

import pytest
from django.contrib.auth.models import User
from django.core.wsgi import get_wsgi_application
from hypothesis import settings as hypothesis

from frontend.accounts import grant
from tests.support import program

hypothesis.register_profile("seeded", derandomize=True, deadline=None, max_examples=25)
hypothesis.register_profile("fresh", derandomize=False, deadline=None, max_examples=400)
hypothesis.load_profile("seeded")


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    # The libraries stay to the end. Each full collection would walk through them, and statsmodels
    # asks for one with every Holm correction.
    gc.freeze()


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture(autouse=True)
def seeded_arrivals(monkeypatch):
    """Conditions and the order of options are drawn by lot. No test may depend on luck."""
    random = Random(0)
    monkeypatch.setattr("studies.flow.entry.Random", lambda: random)


@pytest.fixture
def make_user(db):
    def make(name, *roles):
        user = User.objects.create_user(name, password="correct horse")
        grant(user=user, roles=roles)
        return user

    return make


@pytest.fixture
def administrator(make_user):
    return make_user("ada", "admin")


@pytest.fixture
def researcher(make_user):
    return make_user("rosa", "researcher")


@pytest.fixture
def auditor(make_user):
    return make_user("audrey", "auditor")


@pytest.fixture
def outsider(make_user):
    """Holds both roles, but nothing has been shared with them."""
    return make_user("otto", "researcher", "auditor")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.chromium import ARGUMENTS

    path = program("chromium", "chromium-browser", "google-chrome")
    # Playwright keeps an event loop in this thread, which Django takes for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=ARGUMENTS)


@pytest.fixture(scope="session")
def live_server(live_server):
    """Static files come from the product, which lets the browser keep them."""
    server = live_server.thread.httpd
    server.set_app(get_wsgi_application())
    # Headers and body are written apart, and the body would wait for an acknowledgement.
    server.RequestHandlerClass.disable_nagle_algorithm = True
    return live_server


@pytest.fixture
def page(browser, live_server):
    """A page on the live server. It fails the test on a script error or a request elsewhere."""
    faults = []

    def note(request):
        if not request.url.removeprefix("blob:").startswith(live_server.url):
            faults.append(f"request to {request.url}")

    context = browser.new_context(base_url=live_server.url, reduced_motion="reduce")
    context.on("request", note)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def sign_in(page, client, live_server):
    def sign_in(user):
        client.force_login(user)
        cookie = client.cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": cookie, "url": live_server.url}])

    return sign_in
