"""Customers' private values. Runs hold placeholders; the values are kept here, encrypted, for tools alone."""
