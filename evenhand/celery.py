"""The Celery app. It only delivers job ids: see `audit.jobs`."""

from celery import Celery

app = Celery("evenhand")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
