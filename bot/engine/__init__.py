"""From a webhook to a write: route, evaluate, plan, write."""
