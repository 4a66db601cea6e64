"""Replay a repository's history through the real engine, into an empty store, and write nothing to GitHub."""
