"""Starts the web server and the workers as child processes, and ends them together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from typing import Self

from django.conf import settings

from audit.jobs import usable_cores
from explainers.errors import InputError

# With more threads than this, SQLite's writers starve each other. With only one, a slow
# auditor's request would hold up every participant behind it.
THREADS_PER_WEB_PROCESS = 4
PR_SET_PDEATHSIG = 1


def require_free_port(host: str, port: int) -> None:
    # The server shares its port between processes, so it would share it with a stranger too.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --port."
        ) from None


def _end_with_parent() -> None:
    # Else a server that was killed outright leaves children that hold its port.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


class Services:
    """A context whose children are restarted when they die, and stopped when it ends."""

    def __init__(self) -> None:
        self.children: list[tuple[list[str], subprocess.Popen[bytes]]] = []

    def __enter__(self) -> Self:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.default_int_handler)
        return self

    def __exit__(self, *error: object) -> None:
        for _, child in self.children:
            child.terminate()
        for _, child in self.children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout=5)
            child.kill()

    def start_workers(self) -> None:
        """Start the embedded workers. With Redis, the workers are run apart."""
        if not settings.REDIS_URL:
            for _ in range(usable_cores()):
                self._start("evenhand", "worker")

    def start_web(self, host: str, port: int) -> None:
        self._start(
            *("granian", "evenhand.serving:application", "--interface", "wsgi", "--no-ws"),
            *("--host", host, "--port", str(port), "--workers", str(usable_cores())),
            *("--blocking-threads", str(THREADS_PER_WEB_PROCESS)),
            *("--backlog", "4096", "--backpressure", "2048", "--log-level", "error"),
            *("--respawn-failed-workers", "--respawn-interval", "1"),
            *("--workers-kill-timeout", "3"),
        )
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        while self.children[-1][1].poll() is None:
            with suppress(OSError), socket.create_connection((address, port), timeout=1):
                return
            time.sleep(0.05)
        raise InputError("The web server did not start; its own message is above.")

    def keep_running(self) -> None:
        """Return on Ctrl-C."""
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(1)
                self.revive()

    def revive(self) -> None:
        for arguments, child in list(self.children):
            if child.poll() is not None:
                self.children.remove((arguments, child))
                self._start(*arguments)

    def _start(self, *arguments: str) -> None:
        child = subprocess.Popen(
            # -P keeps a folder named like one of Evenhand's packages off the import path.
            [sys.executable, "-P", "-m", *arguments],
            stdin=subprocess.DEVNULL,
            preexec_fn=_end_with_parent if sys.platform == "linux" else None,
            env=os.environ | {"EVENHAND_HOME": str(settings.EVENHAND_HOME)},
        )
        self.children.append((list(arguments), child))
