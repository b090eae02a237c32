"""Settings, the URL root, the Celery app and the commands."""
