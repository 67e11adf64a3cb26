"""Every setting comes from the environment; docs/settings.md lists them."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs

from config.environment import (
    address,
    choice,
    data_folder,
    flag,
    mcp_servers,
    number,
    packages,
    stored_key,
    text,
    texts,
)
from config.theme import UNFOLD  # noqa: F401
from config.version import VERSION

# A wheel carries templates and static files inside this package; a checkout has them beside it.
HERE = Path(__file__).resolve().parent
ASSETS = HERE if (HERE / "templates").is_dir() else HERE.parent

REPERTORY_VERSION = VERSION
REPERTORY_DATA = data_folder(text("REPERTORY_DATA", platformdirs.user_data_dir("repertory")))
REPERTORY_CACHE = Path(text("REPERTORY_CACHE", platformdirs.user_cache_dir("repertory")))
REPERTORY_PUBLIC_URL = address("REPERTORY_PUBLIC_URL", "https", "http").rstrip("/")
REPERTORY_LEASE_SECONDS = number("REPERTORY_LEASE_SECONDS", 15.0)
REPERTORY_CONCURRENCY = number("REPERTORY_CONCURRENCY", 32)
REPERTORY_MAX_STEPS_IN_HAND = number("REPERTORY_MAX_STEPS_IN_HAND", 1600)
REPERTORY_DRAIN_SECONDS = number("REPERTORY_DRAIN_SECONDS", 25.0)
REPERTORY_RETENTION_DAYS = number("REPERTORY_RETENTION_DAYS", 0.0)
REPERTORY_TOOL_HOSTS = texts("REPERTORY_TOOL_HOSTS")
REPERTORY_APPS = packages("REPERTORY_APPS")
REPERTORY_TOOL_MODULES = texts("REPERTORY_TOOL_MODULES")
REPERTORY_MCP_SERVERS = mcp_servers("REPERTORY_MCP_SERVERS")
REPERTORY_MCP_WAIT_SECONDS = number("REPERTORY_MCP_WAIT_SECONDS", 50.0)  # many clients give up at 60
REPERTORY_REPEAT_SECONDS = number("REPERTORY_REPEAT_SECONDS", 600.0)
REPERTORY_EMBEDDINGS = flag("REPERTORY_EMBEDDINGS", True)
REPERTORY_SANDBOX = choice("REPERTORY_SANDBOX", "off", "bubblewrap")

OPENAI_BASE_URL = address("OPENAI_BASE_URL", "https", "http")
OPENAI_API_KEY = text("OPENAI_API_KEY")
REPERTORY_MODEL = text("REPERTORY_MODEL")
REPERTORY_CONTEXT_TOKENS = number("REPERTORY_CONTEXT_TOKENS", 0)

# Limits

REPERTORY_RATE_LIMIT = number("REPERTORY_RATE_LIMIT", 6000)
REPERTORY_MAX_MESSAGE_CHARACTERS = number("REPERTORY_MAX_MESSAGE_CHARACTERS", 32_000)
REPERTORY_MAX_BUNDLE_BYTES = number("REPERTORY_MAX_BUNDLE_BYTES", 5 * 1024 * 1024)
REPERTORY_MAX_DOCUMENT_BYTES = number("REPERTORY_MAX_DOCUMENT_BYTES", 50 * 1024 * 1024)
REPERTORY_MAX_DEPTH = number("REPERTORY_MAX_DEPTH", 50)
REPERTORY_MAX_JOURNEY_STATES = number("REPERTORY_MAX_JOURNEY_STATES", 2000)
REPERTORY_MAX_PLAN_STEPS = number("REPERTORY_MAX_PLAN_STEPS", 500)
REPERTORY_TURN_CALL_SECONDS = number("REPERTORY_TURN_CALL_SECONDS", 45.0)
REPERTORY_SILENCE_SECONDS = number("REPERTORY_SILENCE_SECONDS", 180.0)
REPERTORY_TOOL_SECONDS = number("REPERTORY_TOOL_SECONDS", 30.0)
REPERTORY_MAX_TOOL_REPLY_BYTES = number("REPERTORY_MAX_TOOL_REPLY_BYTES", 1024 * 1024)
REPERTORY_MAX_FRAME_BYTES = number("REPERTORY_MAX_FRAME_BYTES", 64 * 1024)
REPERTORY_MAX_TEMPLATE_CHARACTERS = number("REPERTORY_MAX_TEMPLATE_CHARACTERS", 100_000)
REPERTORY_MAX_CHILD_DEPTH = number("REPERTORY_MAX_CHILD_DEPTH", 5)
REPERTORY_MAX_WORLD_SIDE = number("REPERTORY_MAX_WORLD_SIDE", 256)
REPERTORY_MAX_WORLD_CHARACTERS = number("REPERTORY_MAX_WORLD_CHARACTERS", 5000)
DATA_UPLOAD_MAX_MEMORY_SIZE = REPERTORY_MAX_BUNDLE_BYTES + 100_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 100_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500

# Embedded or fleet

DATABASE_URL = address("DATABASE_URL", "postgres", "postgresql")
REDIS_URL = address("REDIS_URL", "redis", "rediss", "unix")
REPERTORY_EMBEDDED = not REDIS_URL  # wake-ups and live updates stay inside one process

DATABASES: dict[str, dict[str, Any]]
if DATABASE_URL:
    DATABASES = {"default": environ.Env.db_url_config(DATABASE_URL)}
    DATABASES["default"] |= {"ENGINE": "config.backends.postgresql", "CONN_MAX_AGE": 0}
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        "prepare_threshold": 1,
        "pool": {
            "min_size": 2,
            "max_size": number("REPERTORY_DATABASE_CONNECTIONS", 16),
            "timeout": 10,
            # Try every second for as long as it takes; by itself the pool backs off for minutes.
            "reconnect_timeout": 1,
            "reconnect_failed": lambda pool: pool.check(),
        },
        **DATABASES["default"].get("OPTIONS", {}),
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "config.backends.sqlite",
            "NAME": REPERTORY_DATA / "repertory.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
            },
        }
    }

CHANNEL_LAYERS: dict[str, dict[str, Any]]
CACHES: dict[str, dict[str, Any]]
if REDIS_URL:
    _host = {"address": REDIS_URL, "socket_connect_timeout": 2, "socket_keepalive": True}
    CHANNEL_LAYERS = {
        "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [_host]}}
    }
    CACHES = {
        "default": {"BACKEND": "config.cache.RedisCache", "LOCATION": REDIS_URL, "KEY_PREFIX": "repertory"}
    }
else:
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 5000},
        }
    }

# Security

DEBUG = flag("REPERTORY_DEBUG")
SECRET_KEY = text("REPERTORY_SECRET_KEY") or stored_key(REPERTORY_DATA / "secret.key")
SECRET_KEY_FALLBACKS = texts("REPERTORY_OLD_SECRET_KEYS")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *texts("REPERTORY_ALLOWED_HOSTS")]
CSRF_TRUSTED_ORIGINS = []
if REPERTORY_PUBLIC_URL:
    _public = urlsplit(REPERTORY_PUBLIC_URL)
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS.append(f"{_public.scheme}://{_public.netloc}")
if REPERTORY_PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
SESSION_COOKIE_NAME = "repertory_session"  # browsers share cookies between the ports of one host
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True  # it would keep each sign-in link's address
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
SILENCED_SYSTEM_CHECKS = ["axes.W006"]

# Django

# The apps that register kinds of run, and what goes with them.
KIND_APPS = [
    "journeys",
    "journeys.connectors",
    "journeys.openai_api",
    "journeys.studio",
    "journeys.inbox",
    "journeys.rehearsals",
    "journeys.widget",
    "agents",
    "orchestration",
    "world",
    *REPERTORY_APPS,
]
INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "config",
    "core",
    "core.access",
    "core.accounts",
    "core.activity",
    "core.bundles",
    "core.dashboard",
    "core.tools.importers",
    "core.inspector",
    "core.knowledge",
    "core.llm",
    "core.matching",
    "core.operations",
    "core.pages",
    "core.private",
    "core.runs",
    "core.tools",
    "core.tools.mcp",
    "core.traces",
    "core.webhooks",
    *KIND_APPS,
]
MIDDLEWARE = [
    "config.health.HealthMiddleware",
    "core.operations.middleware.RequestMeter",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "config.middleware.LoginRequiredMiddleware",
    "config.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "core.pages.errors.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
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
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = text("REPERTORY_TIME_ZONE", "UTC")
LANGUAGE_CODE = "en"
LOCALE_PATHS = [HERE.parent / "core" / "locale"]  # ahead of Django's own, where a word is in both
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["core.api.authentication.KeyOrSession"],
    "DEFAULT_PARSER_CLASSES": ["core.api.authentication.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "core.api.openapi.OperationSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "core.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Repertory",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/core/icon.svg",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "docExpansion": "list", "tagsSorter": "alpha"},
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,  # a secret is in a request and never in a reply
    "POSTPROCESSING_HOOKS": ["config.openapi.add_plain_routes", "core.api.openapi.describe_types"],
}

_log_format = choice("REPERTORY_LOG_FORMAT", "plain", "json")
_log_level = choice("REPERTORY_LOG_LEVEL", "info", "debug", "warning", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "core.logs.Plain"}, "json": {"()": "core.logs.Json"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{app.partition(".")[0]: {"level": _log_level} for app in ["config", "core", *KIND_APPS]},
        "repertory.activity": {"level": _log_level if _log_format == "json" else "WARNING"},
        "django": {"handlers": [], "level": "ERROR"},
        # These report an outage at every try; our own code reports it once.
        "psycopg.pool": {"level": "ERROR"},
        "channels_redis.pubsub": {"level": "CRITICAL"},
    },
}
