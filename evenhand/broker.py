"""The embedded broker: a SQLite file through which Celery wakes the workers."""

import sqlite3
from contextlib import closing
from functools import cache

from celery import current_app
from django.conf import settings
from filelock import FileLock

# A woken worker does all that is ready, so older messages that nobody took say nothing more.
MESSAGES_KEPT = 100


@cache
def prepare_embedded_queue() -> None:
    from kombu.transport.sqlalchemy import Transport

    # Pages wait for some jobs. This transport takes no option for its default of a second.
    Transport.polling_interval = 0.2
    # Workers and senders that start together would race to create the broker's tables.
    lock = FileLock(settings.EVENHAND_HOME / "broker.lock")
    with lock, current_app.connection_for_write() as broker:
        broker.default_channel.queue_declare(current_app.conf.task_default_queue)


def prepare_to_send(**_: object) -> None:
    if settings.CELERY_BROKER_URL.startswith("sqla+"):
        prepare_embedded_queue()


def forget_delivered() -> None:
    """The transport only marks a message as delivered, and would keep it for ever."""
    path = settings.EVENHAND_HOME / "broker.sqlite3"
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        newest = "SELECT id FROM kombu_message WHERE visible ORDER BY id DESC LIMIT ?"
        forgotten = f"DELETE FROM kombu_message WHERE id NOT IN ({newest})"
        if file.execute(forgotten, [MESSAGES_KEPT]).rowcount > MESSAGES_KEPT:
            file.execute("VACUUM")
