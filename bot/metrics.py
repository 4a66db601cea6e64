"""The figures behind `GET /metrics`."""

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

registry = CollectorRegistry()
ProcessCollector(registry=registry)

webhooks = Counter("usher_webhooks", "Webhooks, by what became of them.", ["result"], registry=registry)
github_requests = Counter(
    "usher_github_requests", "GitHub API requests.", ["method", "status"], registry=registry
)
actions = Counter("usher_actions", "Planned writes, by result.", ["result"], registry=registry)
rule_errors = Counter("usher_rule_errors", "Times that a rule could not check.", ["rule"], registry=registry)
jobs = Gauge("usher_jobs", "Jobs in the queue.", ["state"], registry=registry)
