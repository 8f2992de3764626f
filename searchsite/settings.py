"""Safe with no configuration. docs/settings.md lists the environment variables read here."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.http.request import split_domain_port

from recognition.system import data_folder

env = environ.Env()


def text(name: str, default: str = "") -> str:
    """`env.str` would take a value that starts with "$" for the name of another variable."""
    return os.environ.get(name, default)


# A wheel keeps templates/ and static/ inside this package, and a checkout beside it.
_package = Path(__file__).parent
BASE_DIR = _package if (_package / "static").is_dir() else _package.parent
DATA_DIR = data_folder.create(text("TREESIGHT_DATA") or data_folder.default_location())
SECRET_KEY = text("TREESIGHT_SECRET_KEY") or data_folder.secret_key(DATA_DIR)
DEBUG = env.bool("TREESIGHT_DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("TREESIGHT_HOSTS", default=[])]

USE_SURF = env.bool("TREESIGHT_SURF", True)
# None uses the networks where their weights are at hand.
USE_LEARNED = env.bool("TREESIGHT_LEARNED") if text("TREESIGHT_LEARNED") else None
QUERY_DAYS = env.int("TREESIGHT_QUERY_DAYS", 30)
TRASH_DAYS = env.int("TREESIGHT_TRASH_DAYS", 90)
PUBLIC_SEARCHES = max(env.int("TREESIGHT_PUBLIC_SEARCHES", 12), 1)

# `serve` sets these three itself, when given --lan or a certificate. The first is "own" or "given".
CERTIFICATE = text("TREESIGHT_SERVED_CERTIFICATE")
SITE_URL = text("TREESIGHT_URL").rstrip("/")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = env.bool("TREESIGHT_HTTPS", SITE_URL.startswith("https:"))
if SITE_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(SITE_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
CERTIFICATES_DIR = DATA_DIR / "certificates"
PROXIES = env.int("TREESIGHT_PROXIES", 0)
if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if PROXIES and SITE_URL.startswith("https:"):
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # To bind other hosts of the domain to HTTPS, or to have browsers ship with it, is for its owner.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
METRICS_TOKEN = text("TREESIGHT_METRICS_TOKEN")

if not os.access(_package, os.W_OK):
    os.environ.setdefault("NUMBA_CACHE_DIR", str(DATA_DIR / "cache" / "kernels"))

INSTALLED_APPS = [
    "recognition",
    "searchsite",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "ninja",
]

MIDDLEWARE = [
    "searchsite.metrics.middleware",
    "django.middleware.security.SecurityMiddleware",
    "searchsite.middleware.content_security_policy",
    "searchsite.middleware.cross_origin",
    "recognition.api.errors.middleware",
    "searchsite.middleware.refuse_nul",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "searchsite.https.middleware",
    "recognition.views.resending.middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "recognition.views.accounts.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "searchsite.server_errors.ServerErrorMiddleware",
]

ROOT_URLCONF = "searchsite.urls"
WSGI_APPLICATION = "searchsite.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "treesight.sqlite3"}
if text("DATABASE_URL"):
    _database = env.db_url("DATABASE_URL")
if _database["ENGINE"].endswith("sqlite3"):
    # IMMEDIATE makes a second writer wait its turn, where the default would fail it at once.
    _database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
else:
    # A connection whose machine has gone is given up within a minute. The address may say otherwise.
    _limits = {"connect_timeout": 5, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    _database["OPTIONS"] = {**_limits, "tcp_user_timeout": 60_000, **_database.get("OPTIONS", {})}
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_FILES = "recognition.storage.backend.AtomicFileStorage"
STORAGES = {
    "default": {"BACKEND": _FILES, "OPTIONS": {"location": DATA_DIR / "files", "durable": True}},
    "derived": {"BACKEND": _FILES, "OPTIONS": {"location": DATA_DIR / "cache"}},
    "models": {"BACKEND": _FILES, "OPTIONS": {"location": DATA_DIR / "models"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := text("TREESIGHT_S3_BUCKET"):
    if not find_spec("storages"):
        sys.exit('TREESIGHT_S3_BUCKET needs the s3 extra. In a clone, run: pip install ".[s3]"')
    _place = {"bucket_name": _bucket, "endpoint_url": text("TREESIGHT_S3_URL") or None}
    for _alias, _folder in {"default": "files", "derived": "cache", "models": "models"}.items():
        STORAGES[_alias] = {
            "BACKEND": "recognition.storage.bucket.BucketStorage",
            "OPTIONS": {**_place, "location": _folder},
        }
# Models are mapped from here. While it is the "models" storage's own folder, nothing is copied.
MODEL_CACHE_DIR = DATA_DIR / "models"
FILE_UPLOAD_PERMISSIONS = 0o600
# A photo to search with then never touches the disk, which may be full.
FILE_UPLOAD_MAX_MEMORY_SIZE = 16 << 20

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
# Browsers share cookies between the ports of a host, so Django's usual names would clash on localhost.
SESSION_COOKIE_NAME = "treesight_session"
CSRF_COOKIE_NAME = "treesight_csrf"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

TIME_ZONE = text("TREESIGHT_TIME_ZONE", "UTC")
USE_I18N = False

CELERY_BROKER_URL = text("REDIS_URL") or "embedded://localhost"
JOB_SENDER = "searchsite.celery.send_steps"
JOB_HEARTBEAT_SECONDS = env.float("TREESIGHT_HEARTBEAT_SECONDS", 5)
CLIENT_SECONDS = env.float("TREESIGHT_CLIENT_SECONDS", 20)
DATABASE_SECONDS = env.float("TREESIGHT_DATABASE_SECONDS", 60)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": text("TREESIGHT_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        # Its lines name a step only by number. The step's own say what it is.
        "celery.app.trace": {"level": "WARNING"},
        "celery.worker.strategy": {"level": "WARNING"},
    },
}
