"""Usher: a GitHub App that applies pluggable rules to pull requests and issues."""
