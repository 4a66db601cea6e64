"""A simulated GitHub, and the real server wired to it: for tests and for the demo."""
