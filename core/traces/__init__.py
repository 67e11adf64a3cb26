"""Runs, model calls and tool calls as OpenTelemetry spans."""
