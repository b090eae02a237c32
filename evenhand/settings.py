"""Settings for both set-ups. DATABASE_URL and REDIS_URL alone choose between them."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from evenhand import jobs
from evenhand.home import close_to_others, prepare_home, secret_key

EVENHAND_HOME = prepare_home()
# The address that participants and colleagues use, when it is not this machine's own.
EVENHAND_URL = os.environ.get("EVENHAND_URL", "").rstrip("/")
REDIS_URL = os.environ.get("REDIS_URL", "")
PROLIFIC_API_URL = os.environ.get("PROLIFIC_API_URL", "https://api.prolific.com").rstrip("/")

SECRET_KEY = os.environ.get("EVENHAND_SECRET_KEY") or secret_key(EVENHAND_HOME)
DEBUG = os.environ.get("EVENHAND_DEBUG") == "1"

INSTALLED_APPS = [
    "evenhand",
    "frontend",
    "studies",
    "audit",
    # Its pages are loaded with the URLs, since no command needs them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    # Not "rest_framework" itself: only its browsable pages need that, and every report would
    # wait for their template tags to load.
    "rest_framework.authtoken",
    "drf_spectacular",
    "axes",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frontend.middleware.content_security_policy",
    "frontend.middleware.refuse_huge_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "frontend.sending.staff_forms",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "evenhand.urls"
WSGI_APPLICATION = "evenhand.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "OPTIONS": {
            "loaders": [
                ("django.template.loaders.cached.Loader", ["frontend.template_loader.Loader"])
            ],
            "builtins": ["django.templatetags.static", "frontend.templatetags.figures"],
            "libraries": {
                "charts": "frontend.charts.tags",
                "fairness": "frontend.audits.fairness.filters",
            },
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

LANGUAGE_CODE = "en-gb"
# Catalogues for participants' pages: an installation's own come before those that ship.
LOCALE_PATHS = [EVENHAND_HOME / "locale", Path(__file__).parents[1] / "frontend" / "locale"]
TIME_ZONE = "UTC"
USE_TZ = True

# Storage

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3"}
if _database_url := os.environ.get("DATABASE_URL"):
    _database |= dj_database_url.parse(_database_url, conn_health_checks=True)
if _database["ENGINE"].endswith("sqlite3"):
    _database.setdefault("NAME", EVENHAND_HOME / "evenhand.sqlite3")
    # A deferred transaction that later writes fails at once on a busy database; these wait.
    _database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
    # Deleted rows are overwritten, which only some builds of SQLite do by themselves.
    _database["OPTIONS"]["init_command"] = "PRAGMA secure_delete=ON"
    # DATABASE_URL may put it outside the data folder.
    close_to_others(Path(f"{_database['NAME']}{end}") for end in ("", "-wal", "-shm"))
DATABASES = {"default": _database | {"CONN_MAX_AGE": None}}

# No URL serves MEDIA_ROOT: it holds applicants' data.
MEDIA_ROOT = EVENHAND_HOME / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
# The intake's forms have several fields for each of a file's columns.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
STORAGES = {
    "default": {"BACKEND": "audit.storage.backend.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

# Background work

EVENHAND_JOBS = jobs.JOBS
EVENHAND_PLANNING_JOBS = jobs.PLANNING
EVENHAND_JOB_TITLES = jobs.TITLES
# A path, so that a command which wakes no worker need not import Celery.
EVENHAND_WORK_TASK = "evenhand.celery.work_task"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{EVENHAND_HOME / 'broker.sqlite3'}"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = (
    # A page that enqueues work must not hang on a dead Redis; the job is sent again later.
    {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0} if REDIS_URL else {}
)
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

# Security

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if EVENHAND_URL:
    _public = urlsplit(EVENHAND_URL)
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise SystemExit(
            f"EVENHAND_URL is {EVENHAND_URL!r}. Give a scheme and a host alone, "
            "such as https://study.example.org."
        )
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [EVENHAND_URL]
if EVENHAND_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# Logins are throttled by account name, because Evenhand keeps no IP addresses.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_CLIENT_IP_CALLABLE = "frontend.accounts.no_address"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_TEMPLATE = "registration/locked.html"
SILENCED_SYSTEM_CHECKS = ["axes.W006"]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "evenhand.logs.PrivateFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # It would log whatever was typed as the account name, which is often a password.
        "axes": {"level": "ERROR"},
    },
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "frontend.api.parsers.StorableJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "PAGE_SIZE": 100,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "frontend.api.errors.present_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Evenhand",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
}
