"""A simulated Jenkins, served over real HTTP on loopback, that reports to the simulated GitHub.

`model` holds jobs and builds and what people can do to them, `payloads` turns them into Jenkins's JSON, and
`simulator` serves it.
"""

from .model import Build, Case, Job, Parameter, Project
from .pipelines import Stage, pipeline_console
from .simulator import SimulatedJenkins

__all__ = ["Build", "Case", "Job", "Parameter", "Project", "SimulatedJenkins", "Stage", "pipeline_console"]
