"""Keeping an installation healthy: metrics, the activity log and retention."""
