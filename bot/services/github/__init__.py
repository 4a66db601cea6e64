"""GitHub's REST API, as an App."""
