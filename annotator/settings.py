"""Safe as they come. The environment variables read here are listed in docs/operating.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from annotator.home import prepare_home, secret_key
from modeling.acceptance.base import DEFAULT_ENCODER as DEFAULT_MHM_ENCODER
from modeling.extractors.base import DEFAULT_ENCODER, DEFAULT_READER


def _service_url(variable: str, default: str) -> str:
    url = os.environ.get(variable, "").strip().rstrip("/") or default
    if not url.startswith(("http://", "https://")):
        raise ImproperlyConfigured(f"{variable} must look like {default}.")
    return url


DATA_FOLDER = prepare_home()
SECRET_KEY = secret_key(DATA_FOLDER)
DEBUG = False

# The address that people type, where that is not this machine's loopback.
PUBLIC_URL = os.environ.get("PAPERLIGHT_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise ImproperlyConfigured("PAPERLIGHT_URL must look like https://papers.example.org.")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
elif _served_host := os.environ.get("PAPERLIGHT_SERVED_HOST"):  # Set by `serve --host`.
    ALLOWED_HOSTS.append(_served_host)

DATABASES: dict[str, Any]
if _database_url := os.environ.get("DATABASE_URL"):
    if not _database_url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must look like postgresql://user@host/name.")
    DATABASES = {
        "default": dj_database_url.parse(_database_url, conn_max_age=600, conn_health_checks=True)
    }
else:
    _database_file = DATA_FOLDER / "paperlight.sqlite3"
    if not _database_file.exists():  # The folder may be one that other users can read.
        _database_file.touch(mode=0o600)
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": _database_file,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                # A transaction that starts as a reader fails at once if it must wait to write.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER_URL = os.environ.get("CELERY_BROKER_URL", "")

# Pretrained models, each a name on Hugging Face or a folder. An empty value turns it off.
ENCODER = os.environ.get("PAPERLIGHT_ENCODER", DEFAULT_ENCODER).strip()
READER = os.environ.get("PAPERLIGHT_READER", DEFAULT_READER).strip()

# A GROBID server that reads PDFs in place of the built-in reader.
GROBID_URL = os.environ.get("PAPERLIGHT_GROBID_URL", "").strip()
if GROBID_URL and not GROBID_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("PAPERLIGHT_GROBID_URL must look like http://localhost:8070.")
# An installation that turned the encoder off to avoid downloads gets none for this either.
MHM_ENCODER = os.environ.get("PAPERLIGHT_MHM_ENCODER", ENCODER and DEFAULT_MHM_ENCODER).strip()
# Stands in for the default alone: an operator who names an encoder gets no other.
SPARE_ENCODER = (
    "sentence-transformers/all-MiniLM-L6-v2" if MHM_ENCODER == DEFAULT_MHM_ENCODER else ""
)

# Only the operator chooses where a crawl, and so a login, is sent.
OPENREVIEW_V1_URL = _service_url("PAPERLIGHT_OPENREVIEW_V1_URL", "https://api.openreview.net")
OPENREVIEW_V2_URL = _service_url("PAPERLIGHT_OPENREVIEW_V2_URL", "https://api2.openreview.net")
OPENREVIEW_LOGIN = {
    name: os.environ.get(f"PAPERLIGHT_OPENREVIEW_{name.upper()}", "")
    for name in ("username", "password", "token")
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "annotator.accounts",
    "annotator.projects",
    "annotator.papers",
    "annotator.sources",
    "annotator.annotation",
    "annotator.consensus",
    "annotator.crowd",
    "annotator.studies",
    "annotator.review",
    "annotator.datasets",
    "annotator.dashboard",
    "annotator.learning",
    "annotator.acceptance",
    "annotator.forecasts",
    "annotator.jobs",
    "annotator.web",
    "annotator.console",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "annotator.web.middleware.refuse_unusable_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
ROOT_URLCONF = "annotator.urls"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore the port, so Django's default names would clash with other local sites.
SESSION_COOKIE_NAME = "paperlight_session"
CSRF_COOKIE_NAME = "paperlight_csrf"
CSRF_FAILURE_VIEW = "annotator.web.errors.stale_form"

# A wheel holds templates and static files inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "annotator.web.templatetags.paperlight",
            ],
        },
    }
]
FORM_RENDERER = "annotator.web.forms.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
# File names carry no hash, so browsers must check for new scripts after an upgrade.
WHITENOISE_MAX_AGE = 0
MEDIA_ROOT = DATA_FOLDER
FILE_UPLOAD_PERMISSIONS = 0o600
MAX_UPLOAD_BYTES = 1024**3

USE_I18N = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.accounts.tokens.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotator.web.json.JsonObjectParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.web.errors.api_error",
    "URL_FORMAT_OVERRIDE": None,  # `?format=` chooses an export's format.
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Paperlight",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Warnings about refused requests would log the secrets in mistyped links.
    "loggers": {"django.request": {"level": "ERROR"}},
}
