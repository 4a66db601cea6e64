"""The HTTP side: webhook, setup page, health and metrics."""
