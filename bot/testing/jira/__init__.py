"""A simulated Jira, Cloud or Data Center, served over real HTTP on loopback."""

from .model import Issue, Project, Status, Transition
from .simulator import SimulatedJira

__all__ = ["Issue", "Project", "SimulatedJira", "Status", "Transition"]
