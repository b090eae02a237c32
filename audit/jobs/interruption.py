"""Watching a job from a second thread, and stopping it in the middle of a computation."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from django.db import DatabaseError, connection

TICK_SECONDS = 0.25
# An exception out of nowhere would be swallowed in these, or leave a module or a file half made.
_DELICATE = (
    "importlib",
    "django.",
    "filelock",
    "llvmlite",
    "logging",
    "weakref",
    "audit.storage",
    __name__,
)


class Interrupted(BaseException):
    """Like Ctrl-C, it passes through code that handles its own errors."""


def call_watched(function: Callable[[], object], must_stop: Callable[[], bool]) -> None:
    """Call `function`, while a thread asks `must_stop` at every tick.

    Only a main thread can be stopped, as in workers and commands. Elsewhere the call runs on.
    """
    over = threading.Event()

    def watch(interrupt: Callable[[], None]) -> None:
        while not over.wait(TICK_SECONDS):
            try:
                if must_stop():
                    interrupt()
            except DatabaseError:
                with suppress(DatabaseError):
                    connection.close()
        connection.close()

    with _interruptible() as interrupt:
        watcher = threading.Thread(target=watch, args=(interrupt,), daemon=True)
        watcher.start()
        try:
            _call(function)
        finally:
            over.set()
            watcher.join()


def _call(function: Callable[[], object]) -> None:
    """Its frame marks where the job's own begin."""
    function()


@contextmanager
def _interruptible() -> Iterator[Callable[[], None]]:
    thread = threading.current_thread()
    if thread is not threading.main_thread() or not hasattr(signal, "pthread_kill"):
        yield lambda: None
        return

    def stop(number: int, frame: FrameType | None) -> None:
        if _may_stop_in(frame) and not connection.in_atomic_block:
            # Only once, so that the job can tidy up.
            signal.signal(number, lambda *signalled: None)
            raise Interrupted

    # Nothing else uses this signal, and one that comes late is ignored.
    earlier = signal.signal(signal.SIGURG, stop)
    try:
        yield lambda: signal.pthread_kill(thread.ident or 0, signal.SIGURG)
    finally:
        signal.signal(signal.SIGURG, earlier)


def _may_stop_in(frame: FrameType | None) -> bool:
    while frame and frame.f_code is not _call.__code__:
        module = frame.f_globals.get("__name__", "")
        if module.startswith(_DELICATE) or frame.f_code.co_name == "__del__":
            return False
        frame = frame.f_back
    return frame is not None
