import os
from typing import Any

from celery import platforms

from audit.jobs.delivery import start_resending
from evenhand.celery import app
from evenhand.management.base import EvenhandCommand


class Command(EvenhandCommand):
    help = "Run a Celery worker on one core. Start one for each core that you can spare."

    def handle(self, *args: Any, **options: Any) -> None:
        if hasattr(os, "nice"):
            os.nice(10)  # Participants' pages come before an audit.
        platforms.check_privileges = lambda accept_content: None  # Its worry is pickle.
        start_resending()
        app.worker_main(
            [
                *("--quiet", "worker", "--pool", "solo", "--loglevel", "warning"),
                *("--without-gossip", "--without-mingle", "--without-heartbeat"),
            ]
        )
