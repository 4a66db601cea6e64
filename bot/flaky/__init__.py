"""Flaky tests: the registry, the decision to re-run, and its explanation. None of it does I/O of its own."""
