"""A fault at every request of a publish, in turn."""

import hashlib
import multiprocessing
import time
from contextlib import suppress

import pytest
from tests.support.github_shapes import error
from tests.support.loopback import Reply
from tests.support.publishing import shipped

from crossdock.publish import draft
from crossdock.publish.publisher import Publisher, Request
from crossdock.support.errors import CrossdockError

FAULTS = ["500", "502", "dropped", "403", "429", "outage", "kill"]


class Sweep:
    def __init__(self, demo, github, index, server, resumes):
        self.github, self.index, self.server, self.resumes = github, index, server, resumes
        self.whole = shipped(demo.build())
        self.packages = {name: digest for name, digest in self.whole.items() if "0.1.2" in name}
        self.publish = Publisher(demo.plan(), Request(github=True, index=server.url)).publish
        self.exposed = []
        self.child = None

    def reset(self):
        self.github.releases.clear()
        self.github.latest = None
        self.github.git("tag", "--delete", "b2")
        self.index.clear()
        self.server.log.clear()
        if self.resumes:
            earlier = b"an earlier build's"
            body = draft.body("Old notes", {"manifest.json": hashlib.sha256(earlier).hexdigest()})
            self.github.add("b2", draft=True, body=body).put("manifest.json", earlier)

    def arm(self, fault, position):
        def inject(number, request, answer):
            hit = number == position or (fault == "outage" and number > position)
            reply = self.strike(fault, request, answer) if fault and hit else answer(request)
            for release in self.github.releases:
                state = (release.hashes(), self.index.hashes())
                if not release.draft and state != (self.whole, self.packages):
                    self.exposed.append((position, state))
            return reply

        self.server.fault = inject

    def strike(self, fault, request, answer):
        if fault == "500":
            return Reply(500, error("Server Error"))
        if fault == "403":
            spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 600}
            return Reply(403, error("API rate limit exceeded"), spent)
        if fault == "429":
            return Reply(429, error("Too many requests"), {"Retry-After": 30})
        if fault in ("502", "outage"):
            if not self.github.leave_stub(request):
                answer(request)
            return Reply(502, b"Bad Gateway")
        answer(request)
        if fault == "kill":
            self.child.kill()
        return None

    def first_run(self, fault):
        if fault == "kill":
            self.child = multiprocessing.get_context("fork").Process(target=self.publish)
            self.child.start()
            self.child.join(60)
            assert self.child.exitcode == -9
        elif fault == "outage":
            with suppress(CrossdockError):
                self.publish()
                pytest.fail("it claimed success during an outage")
        else:
            self.publish()

    def check_finished(self):
        assert not self.exposed
        assert [(r.draft, r.hashes()) for r in self.github.releases] == [(False, self.whole)]
        assert self.index.hashes() == self.packages
        assert self.github.latest is self.github.releases[0]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    ("fault", "resumes"), [*((fault, False) for fault in FAULTS), ("dropped", True), ("kill", True)]
)
def test_whole_or_invisible(demo, github, index, server, waits, fault, resumes):
    github.immutable = True
    sweep = Sweep(demo, github, index, server, resumes)
    sweep.reset()
    sweep.publish()
    positions = range(len(server.log))
    assert len(positions) > 15
    for position in positions:
        sweep.reset()
        sweep.arm(fault, position)
        waits.clear()
        sweep.first_run(fault)
        if fault not in ("kill", "outage"):
            sweep.check_finished()
            [pause] = waits
            assert pause == {"403": pytest.approx(601, abs=5), "429": 30}.get(fault, 1)
        sweep.arm(None, position)
        sweep.publish()
        sweep.check_finished()


def test_the_sweep_notices_a_partial_release(demo, github, index, server):
    sweep = Sweep(demo, github, index, server, resumes=False)
    github.add("b2")
    sweep.arm(None, 0)
    sweep.publish()
    assert sweep.exposed
