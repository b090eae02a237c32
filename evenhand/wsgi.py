import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evenhand.settings")
application = get_wsgi_application()
# Loads every view now, so that the first participant does not wait for it.
reverse("home")
# What is loaded by now lives for good, so the collector need not walk it between requests.
gc.freeze()
