import subprocess
import sys

import pytest

# The libraries are held back until a participant's request has been answered.
SCRIPT = """
import importlib, sys, threading
from wsgiref.util import setup_testing_defaults

opened, really_import = threading.Event(), importlib.import_module

def import_when_opened(name, package=None):
    if threading.current_thread() is not threading.main_thread():
        opened.wait(30)
    return really_import(name, package)

def visit(path):
    request = {"PATH_INFO": path}
    setup_testing_defaults(request)
    serving.application(request, lambda status, headers: print(status[:3], end=" "))
    print("explainers.backends.own" in sys.modules)

importlib.import_module = import_when_opened
from evenhand import serving
visit("/s/")
opened.set()
visit("/audits/")
"""


@pytest.mark.slow
def test_participants_are_served_while_auditors_wait_for_the_libraries():
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=120
    )
    assert result.stdout.splitlines() == ["404 False", "302 True"], result.stderr
    assert "Traceback" not in result.stderr
