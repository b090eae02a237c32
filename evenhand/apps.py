from django.apps import AppConfig


class EvenhandConfig(AppConfig):
    name = "evenhand"

    def ready(self) -> None:
        # Importing the app makes it Celery's default, through which jobs are sent.
        import evenhand.celery  # noqa: F401
