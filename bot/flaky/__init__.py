"""Flaky tests: the registry, the decision to re-run, and its explanation. All of it is pure."""
