"""The `evenhand` program: Django's command runner behind a help page that loads nothing."""

import atexit
import gc
import os
import sys
from _thread import interrupt_main
from importlib import import_module
from io import TextIOWrapper
from threading import Timer

START_UP_GC_THRESHOLD = 1_000_000
INTERRUPTED = 130
INTERRUPT_AGAIN_SECONDS = 0.05
OPEN_MODELS = ("audit", "demo", "worker")

HELP = """\
Find bias in a hiring model, and find out whether people can see it.

usage: evenhand COMMAND [OPTIONS]

  demo      set up the bundled case and study, then serve them
  serve     serve the site
  worker    run a Celery worker
  audit     audit the decisions in a file, and a model with them
  compare   compare two audits, such as last year's and this year's
  study     load, open, rehearse, export and analyse studies
  power     find the sample size for a factorial design
  user      add an administrator, researcher or auditor, or reset a password
  backup    write all stored data to one file
  restore   fill an empty installation from a backup

`evenhand serve-model` serves any Python model on this machine, so that it can be audited.
`evenhand COMMAND --help` gives a command's options; `evenhand help` adds Django's own commands.

Settings: EVENHAND_HOME (stored data), DATABASE_URL, REDIS_URL, EVENHAND_URL (public address)."""


def main() -> None:
    sys.unraisablehook = _repeat_lost_interrupt
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:  # While loading. A command at work tidies up and says so itself.
        sys.exit(INTERRUPTED)


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a finaliser, or in a callback such as a compiler's."""
    if lost.exc_type is KeyboardInterrupt:
        Timer(INTERRUPT_AGAIN_SECONDS, interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def _run(arguments: list[str]) -> None:
    if arguments in ([], ["-h"], ["--help"]):
        print(HELP)
        return
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(version("evenhand"))
        return

    if arguments[0] == "serve-model":
        _serve_model(arguments[1:])

    # A pipe on Windows would otherwise refuse a name, or garble the YAML of `study dump`.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Evenhand uses its cores through processes; numerical threads on top of those only collide.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Arrow's own allocator takes huge pages for each thread, and keeps what a large file needed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ["DJANGO_SETTINGS_MODULE"] = "evenhand.settings"
    # Looking for garbage among Django's imports, or at the very end, only takes time.
    gc.set_threshold(START_UP_GC_THRESHOLD)
    atexit.register(gc.freeze)
    if arguments[0] in OPEN_MODELS and "--help" not in arguments:
        # As it loads, skops seeks each of its functions in all the modules that came before it.
        import_module("scipy.special")
    from django.core.management import execute_from_command_line

    execute_from_command_line(["evenhand", *arguments])


def _serve_model(arguments: list[str]) -> None:
    """The model's own Python takes this process over, so its code never meets Evenhand's."""
    from evenhand import model_server

    python = model_server.parser().parse_args(arguments).python
    try:
        os.execvp(python, [python, model_server.__file__, *arguments])
    except OSError as error:
        sys.exit(f"{python} cannot be run: {error.strerror}. Give a Python program (--python).")
