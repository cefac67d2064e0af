"""Targets and CPU models, as data."""

from crossdock.hardware.cpus import BASELINES, CPUS, HOST, Cpu
from crossdock.platforms.targets import ANY, PLATFORMS, Platform, host_platform

__all__ = ["ANY", "BASELINES", "CPUS", "HOST", "PLATFORMS", "Cpu", "Platform", "host_platform"]
