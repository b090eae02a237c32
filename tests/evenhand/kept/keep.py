"""Keeps a small data folder and its backup from this version, for every later one to open.

    uv run python -m tests.evenhand.kept.keep

Run it once for each release. Never replace the archive of a version that was released.
"""

import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.installation import Installation

SECRET = {"EVENHAND_SECRET_KEY": "Only for the kept test data."}
FILL = """
from django.contrib.auth.models import User
from tests.audit.factories import make_run
from tests.studies.factories import arrive, make_hiring, walk
owner = User.objects.get()
study = make_hiring(owner, run=make_run(owner))
for remark in ("Größe, \\"quoted\\"\\nand a second line", "=1+1"):
    walk(arrive(study), {"what_else": remark})
walk(arrive(study), until="candidates")
"""

if __name__ == "__main__":
    with TemporaryDirectory() as name, Installation(Path(name), **SECRET) as site:
        site.run("user", "ada", "--role", "admin")
        site.python(FILL)
        site.run("study", "export", "hiring", "--out", Path(name, "export"))
        site.run("backup", Path(name, "backup.zip"))
        shutil.make_archive(str(Path(__file__).with_name(version("evenhand"))), "xztar", name)
