import gc

from django.apps import AppConfig


class EvenhandConfig(AppConfig):
    name = "evenhand"

    def ready(self) -> None:
        # Importing the app makes it Celery's default, through which jobs are sent.
        import evenhand.celery  # noqa: F401

        # Audits make millions of small containers without cycles; the default of 700 between
        # collections spends a tenth of their time looking for some.
        gc.set_threshold(20_000)
