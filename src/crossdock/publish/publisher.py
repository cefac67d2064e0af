"""The order of a publish: check everything, stage everything, and only then go public."""

from dataclasses import dataclass, replace

from crossdock.plan import Plan
from crossdock.publish import libraries, preflight
from crossdock.publish.destination import Destination
from crossdock.release import output
from crossdock.source.hosting import Hosting
from crossdock.support.errors import InputError
lazy from crossdock.publish.github import GitHub
lazy from crossdock.publish.index import Index


@dataclass(frozen=True)
class Request:
    github: bool = False
    index: str | None = None  # an upload URL, or a name from .pypirc such as `pypi`
    simple_url: str | None = None
    pypi_rules: bool = True
    dry_run: bool = False
    baseline: str | None = None  # the index is for wheels with this baseline, and no others


class Publisher:
    """Making one fails at once on a dirty tree or missing credentials, so do it before a build."""

    def __init__(self, plan: Plan, request: Request) -> None:
        if not request.github and request.index is None:
            raise InputError("name a destination: --github, --index URL, or both")
        if request.simple_url and request.index is None:
            raise InputError("--simple-url goes with --index")
        if request.baseline and request.index is None:
            raise InputError("--baseline goes with --index")
        preflight.check_checkout(plan)
        self._plan, self._dry_run = plan, request.dry_run
        self._hosting = Hosting.find(plan.root) if request.github else None
        # An index upload cannot be undone or made at a stroke, and a draft's publishing is one
        # request. So the index goes public first, once the draft is known to be whole.
        self._destinations: list[Destination] = []
        if request.index is not None:
            libraries.require("twine")
            self._destinations.append(
                Index(
                    request.index,
                    request.simple_url,
                    request.pypi_rules,
                    request.dry_run,
                    request.baseline,
                )
            )
        if request.github:
            libraries.require("github3")
            self._destinations.append(GitHub(plan.root, request.dry_run))

    def publish(self) -> list[str]:
        """Publish HEAD's release from the output folder. Returns lines for the user."""
        release = preflight.load_release(self._plan)
        if self._hosting and not self._dry_run:
            address = self._hosting.downloads(release.manifest.tag)
            manifest = output.readdress(release.folder, release.manifest, address)
            release = replace(release, manifest=manifest)
        deliveries = [destination.prepare(release) for destination in self._destinations]
        if self._dry_run:
            lines = [line for delivery in deliveries for line in delivery.describe()]
            return [*lines, "This was a dry run: nothing was sent."]
        for delivery in deliveries:
            delivery.stage()
        return [delivery.publish() for delivery in deliveries]
