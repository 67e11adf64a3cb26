"""What every page and admin screen shares."""
