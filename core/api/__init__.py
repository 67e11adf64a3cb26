"""What every route and socket shares: sign-in, errors, paging, limits and idempotency."""
