"""What needs no compiler: an sdist, or a wheel of pure Python."""

from crossdock.build.backends.backend import Backend, installed_versions
from crossdock.build.job import Built, Job
from crossdock.support import activity


def build_sdist(job: Job) -> Built:
    backend = Backend(job, "sdist")
    python = backend.environment()
    activity.step("packing the sdist")
    return Built(sdist=backend.build(python, "sdist"), tools=installed_versions(python))


def build_wheel(job: Job) -> Built:
    backend = Backend(job, "wheel")
    python = backend.environment()
    activity.step("packing the wheel")
    return Built(wheels=(backend.build(python, "wheel"),), tools=installed_versions(python))
