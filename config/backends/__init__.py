"""Django's database backends, with what many threads and restarts need."""
