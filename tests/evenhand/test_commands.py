import logging
import socket
import subprocess
import sys
from io import StringIO

import pytest
from django.contrib import admin
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command, get_commands

from audit import jobs
from evenhand.cli import HELP
from evenhand.logs import PrivateFormatter
from evenhand.management import progress
from tests.installation import wait_until

HEAVY = {"numpy", "pandas", "scipy", "sklearn", "statsmodels"}


def imported_by(code):
    listing = f"{code}; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())


def test_help_loads_no_django():
    assert "django" not in imported_by("from evenhand.cli import main; main()")


def test_help_lists_every_command():
    ours = [name for name, app in get_commands().items() if app == "evenhand"]
    assert [name for name in ours if f"\n  {name} " not in HELP] == []


def test_the_site_loads_without_numerical_libraries():
    assert not imported_by("import evenhand.wsgi") & HEAVY


def test_an_audit_without_a_model_loads_no_more_than_it_needs(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATABASE_URL", "")
    monkeypatch.chdir(tmp_path)
    rows = [f"{sex},{n % 2},{n}" for sex in ("man", "woman") for n in range(20)]
    (tmp_path / "few.csv").write_text("\n".join(["sex,hired,years", *rows]))
    audit = "audit few.csv --decision hired --protected sex --out results"
    run = f"import sys, evenhand.cli; sys.argv[1:] = {audit.split()}; evenhand.cli.main()"
    slow = {"sklearn", "scipy.stats", "celery", "frontend.admin", "rest_framework.compat"}
    assert not imported_by(run) & slow


def test_the_admin_passes_djangos_checks():
    # The admin is loaded with the URLs, which the checks may reach after it.
    admin.autodiscover()
    call_command("check", "--fail-level", "WARNING", stdout=StringIO())


def test_long_work_of_a_command_tells_how_far_it_is(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(progress, "LOG_PAUSE_SECONDS", 0.01)
    with progress.telling("Counting"):
        jobs.report(0.5, is_even=False)
        wait_until(lambda: "Counting: 50.0%" in capsys.readouterr().err)


def test_a_busy_port_is_refused(db):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as stranger:
        port = stranger.getsockname()[1]
        with pytest.raises(CommandError, match=f"port {port}.*--port"):
            call_command("serve", port=port)


def test_user_adds_an_account_and_resets_its_password(db, rf):
    def password(*arguments):
        call_command("user", "rosa", *arguments, stdout=(output := StringIO()))
        return output.getvalue().split()[-1]

    with pytest.raises(CommandError, match="--role"):
        password()
    first, second = password("--role", "researcher"), password()
    assert authenticate(rf.get("/"), username="rosa", password=first) is None
    rosa = authenticate(rf.get("/"), username="rosa", password=second)
    assert [rosa.has_module_perms(app) for app in ("studies", "audit", "auth")] == [
        True,
        False,
        False,
    ]


def test_logs_hold_no_participants_link():
    record = logging.makeLogRecord({"msg": "Error: /s/hiring/KEY/?PROLIFIC_PID=5f1 failed"})
    assert PrivateFormatter().format(record).endswith("Error: /s/hiring/... failed")


def test_ctrl_c_counts_where_python_would_drop_it():
    script = """
import signal, time
from evenhand import cli

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def work(arguments):
    Finalised()
    for _ in range(1000):
        time.sleep(0.01)

signal.signal(signal.SIGINT, signal.default_int_handler)
cli._run = work
cli.main()
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (130, b"")
