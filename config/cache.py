"""Django's Redis cache, sharing one connection pool between threads."""

import functools
from typing import Any

from django.core.cache.backends import redis


@functools.cache
def _client(*servers: str) -> Any:
    return redis.RedisCacheClient(list(servers), socket_connect_timeout=0.5, socket_timeout=0.5)


class RedisCache(redis.RedisCache):
    """Under ASGI Django makes a cache object for each request, and with it a new connection."""

    @property
    def _cache(self) -> Any:
        return _client(*self._servers)  # type: ignore[attr-defined]
