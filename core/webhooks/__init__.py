"""Telling other programs that a run has ended or waits for a person."""
