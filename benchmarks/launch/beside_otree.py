"""Evenhand's embedded set-up beside oTree, on the same study and with the same crowd.

    uv run python -m benchmarks.launch.beside_otree

A page is five 7-point items: one POST and the GET that follows it. 50 people answer at once, as
fast as they can. CPU is that of the whole server. oTree is installed apart, by `uv tool run`.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import Popen

import httpx
import yaml

from benchmarks.launch.servers import cpu_seconds, open_study, scratch_folder
from tests.crowd import Crowd, prolific_link
from tests.installation import Installation, wait_until

PEER = "otree>=6,<7"
PEOPLE, WARM_UP, AT_ONCE, PAGES, ITEMS = 200, 20, 50, 20, 5

OTREE_SETTINGS = """
SESSION_CONFIGS = [dict(name="ratings", app_sequence=["ratings"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, USE_POINTS, SECRET_KEY = "en", "GBP", False, "trial"
"""
OTREE_APP = f"""
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "ratings", None, {PAGES}

class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass

def rating():
    return models.IntegerField(choices=range(1, 8), widget=widgets.RadioSelectHorizontal)

class Player(BasePlayer):
    {"; ".join(f"item_{item} = rating()" for item in range(ITEMS))}

class Ratings(Page):
    form_model, form_fields = "player", {[f"item_{item}" for item in range(ITEMS)]}

page_sequence = [Ratings]
"""
OTREE_PAGE = "{{ block content }}{{ formfields }}{{ next_button }}{{ endblock }}"

Started = tuple[Popen[bytes], list[str]]


def start_evenhand(site: Installation) -> Started:
    pages = [f"page_{page}" for page in range(PAGES - 1)]
    design = {
        "slug": "ratings",
        "title": "Ratings",
        "places": PEOPLE + WARM_UP,
        "ethics": {"researcher": "A", "contact": "B", "status": "exempt", "reference": "A trial"},
        "steps": [
            {"name": "consent", "kind": "consent", "title": "Welcome", "text": "Welcome."},
            *({"name": p, "kind": "questionnaire", "title": p, "questionnaire": p} for p in pages),
            {"name": "debrief", "kind": "debrief", "title": "Thanks", "text": "Thanks."},
        ],
        "questionnaires": [
            {"name": p, "items": [{"name": f"{p}_{i}", "text": f"Item {i}"} for i in range(ITEMS)]}
            for p in pages
        ],
    }
    open_study(site, yaml.safe_dump(design))
    return site.serve(), [prolific_link(site.url, "ratings") for _ in range(PEOPLE + WARM_UP)]


def start_otree(site: Installation) -> Started:
    project: Path = site.home
    (project / "ratings").mkdir(parents=True)
    (project / "_static").mkdir()
    (project / "settings.py").write_text(OTREE_SETTINGS)
    (project / "ratings/__init__.py").write_text(OTREE_APP)
    (project / "ratings/Ratings.html").write_text(OTREE_PAGE)
    del site.environment["DATABASE_URL"]
    site.environment["OTREE_PRODUCTION"] = "1"
    otree = ["uv", "tool", "run", "--from", PEER, "otree"]
    server = site.spawn([*otree, "prodserver", f"127.0.0.1:{site.port}"], cwd=project)

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"{site.url}/api/otree_version").is_success
        return False

    wait_until(answers)
    order = {"session_config_name": "ratings", "num_participants": PEOPLE + WARM_UP}
    session = httpx.post(f"{site.url}/api/sessions", json=order, timeout=120).json()
    return server, [session["session_wide_url"]] * (PEOPLE + WARM_UP)


def measure(name: str, start: Callable[[Installation], Started]) -> tuple[float, float]:
    with scratch_folder() as folder, Installation(folder) as site:
        server, links = start(site)
        Crowd({"consent": "yes"}).visit(links[:WARM_UP], WARM_UP)
        cpu, began = cpu_seconds(server), time.perf_counter()
        crowd = Crowd({"consent": "yes"}).visit(links[WARM_UP:], AT_ONCE)
        rate = crowd.pages / (time.perf_counter() - began)
        cost = 1000 * (cpu_seconds(server) - cpu) / crowd.pages
    assert crowd.pages == PEOPLE * PAGES
    p95 = 1000 * crowd.quantile(95)
    print(f"{name:9}{cost:6.1f} ms CPU a page {rate:6.0f} pages/s   p95 {p95:5.0f} ms a request")
    return cost, rate


if __name__ == "__main__":
    ours, theirs = measure("Evenhand", start_evenhand), measure("oTree", start_otree)
    print(f"{ours[0] / theirs[0]:.2f} of the CPU, {ours[1] / theirs[1]:.1f} times the pages")
