"""The Celery app. It only delivers job ids: see `audit.jobs`."""

from celery import Celery
from celery.signals import before_task_publish

from audit.jobs.delivery import work
from evenhand.broker import prepare_to_send

app = Celery("evenhand")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
work_task = app.task(work)
before_task_publish.connect(prepare_to_send)
