"""Enough of GitHub Actions to run a workflow's own commands, each job in a folder of its own."""

import json
import os
import re
import shutil
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from tests.support.pages import Pages
from tests.support.projects import shell

from crossdock.support import files
from crossdock.support.cache import store

_EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")
# Nothing that these do can be had on one machine with no GitHub.
_WITHOUT_EFFECT = ("setup-python", "cache", "attest")


class Context(dict):
    def __getattr__(self, name):
        return _wrapped(self.get(name, Context()))


def _wrapped(value):
    return Context(value) if isinstance(value, dict) else value


@dataclass
class Run:
    """One run of the workflow at `ref` of the repository `origin`."""

    origin: Path
    ref: str
    event: str
    folder: Path
    token: str = ""
    secrets: dict = field(default_factory=dict)
    pages: Pages | None = None
    machines: dict = field(default_factory=dict)  # the words that start a runner's own Python
    has_tools: bool = True  # else each job starts with an empty cache, as a tag's does
    attempt: int = 0
    seconds: dict = field(default_factory=dict)  # each job's, by its name
    finished: dict = field(default_factory=dict)  # each job's outputs, by its key
    site_artifacts: list = field(default_factory=list)  # (name, id), from every attempt

    @property
    def artifacts(self):
        return self.folder / "artifacts"

    def run(self):
        """A further call re-runs the failed jobs."""
        self.attempt += 1
        text = shell("git", "-C", self.origin, "show", f"{self.ref}:.github/workflows/release.yml")
        self.workflow = yaml.safe_load(text)
        kind = "tag" if self.ref.startswith("refs/tags/") else "branch"
        github = {"event_name": self.event, "ref_type": kind, "token": self.token}
        github |= {"ref": self.ref, "ref_name": self.ref.split("/", 2)[2]}
        github |= {"run_attempt": self.attempt}
        for key, job in self.workflow["jobs"].items():
            if key in self.finished or not self.finished.keys() >= set(job.get("needs", ())):
                continue
            needs = {name: {"outputs": self.finished[name]} for name in job.get("needs", ())}
            scope = {"github": github, "needs": needs, "secrets": self.secrets}
            if _evaluate(job.get("if", "True"), scope):
                rows = job.get("strategy", {}).get("matrix", {}).get("include")
                for row in _evaluate(_EXPRESSION.fullmatch(rows)[1], scope) if rows else [{}]:
                    outputs = self._job(key, job, scope | {"matrix": row})
                self.finished[key] = outputs
        return self

    def _job(self, key, job, scope):
        state, started = "failure", time.monotonic()
        try:
            outputs, state = self._steps(key, job, scope), "success"
            self.seconds[_fill(job["name"], scope)] = time.monotonic() - started
            return outputs
        finally:
            if "github-pages" in str(job.get("environment")):
                self.pages.record_job(scope["github"]["ref_name"], state=state)

    def _steps(self, key, job, scope):
        runner = scope["matrix"].get("runner")
        machine = self.folder / f"{key}-{scope['matrix'].get('id', 'job')}-{runner}-{self.attempt}"
        python = self.machines.get(runner, [sys.executable])
        for module in ("crossdock", "nox"):
            files.write_launcher(machine / "bin" / module, *python, "-m", module)
        temp, cache = files.fresh_folder(machine / "temp"), machine / ".cache/crossdock"
        if self.has_tools:
            (files.fresh_folder(cache) / "tools").symlink_to(store.tools())
        scope = scope | {"runner": {"temp": temp}, "steps": {}}
        for step in job["steps"]:
            if "uses" in step:
                action = re.match(r"actions/([\w-]+)@", step["uses"])[1]
                if action not in _WITHOUT_EFFECT:
                    outputs = self._action(action, _filled(step.get("with", {}), scope), machine)
                    scope["steps"][step.get("id")] = {"outputs": outputs}
            elif step.get("name") != "Install crossdock":
                env = self.workflow["env"] | job.get("env", {}) | step.get("env", {})
                env |= {"GITHUB_SHA": self._commit()}
                if self.pages and job["permissions"].get("id-token") == "write":
                    env |= self.pages.identity_variables()
                outputs = self._command(step["run"], _filled(env, scope), machine)
                scope["steps"][step.get("id")] = {"outputs": outputs}
        return _filled(job.get("outputs", {}), scope)

    def _commit(self):
        return shell("git", "-C", self.origin, "rev-parse", f"{self.ref}^{{commit}}").strip()

    def _action(self, action, inputs, machine):
        if action == "checkout":
            depth = [] if inputs["fetch-depth"] == "0" else ["--depth=1"]
            shell("git", "clone", "-q", *depth, self.origin.as_uri(), machine / "work")
            shell("git", "fetch", "-q", "origin", self.ref, cwd=machine / "work")
            shell("git", "checkout", "-q", "--detach", "FETCH_HEAD", cwd=machine / "work")
        elif action == "upload-artifact":
            if inputs.get("overwrite") == "True":
                files.remove(self.artifacts / inputs["name"])
            shutil.copytree(inputs["path"], self.artifacts / inputs["name"])
        elif action == "upload-pages-artifact":
            number = self.pages.store(Path(inputs["path"]))
            self.site_artifacts.append((inputs.get("name", "github-pages"), number))
            return {"artifact_id": number}
        elif action == "deploy-pages":
            wanted = inputs.get("artifact_name", "github-pages")
            found = [number for name, number in self.site_artifacts if name == wanted]
            assert len(found) == 1, f"Multiple artifacts named {wanted}"
            assert self.pages.start(self._commit(), *found) == "succeed", "deployment_failed"
        elif "name" in inputs:
            shutil.copytree(self.artifacts / inputs["name"], inputs["path"])
        else:
            for artifact in self.artifacts.glob(inputs["pattern"]):
                shutil.copytree(artifact, Path(inputs["path"], artifact.name))
        return {}

    def _command(self, script, env, machine):
        output = machine / "output"
        output.write_text("")
        runner = {
            **dict.fromkeys(("GITHUB_TOKEN", "TWINE_USERNAME", "TWINE_PASSWORD"), ""),
            "HOME": str(machine),
            "PATH": f"{machine / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "RUNNER_TEMP": str(machine / "temp"),
            "GITHUB_OUTPUT": str(output),
        }
        cwd = machine / "work" / self.workflow["defaults"]["run"].get("working-directory", "")
        shell("bash", "-eo", "pipefail", "-c", script, cwd=cwd, env=runner | env)
        found = re.findall(r"^(\w+)<<(\w+)\n(.*?)\n\2$", output.read_text(), re.DOTALL | re.M)
        short = re.findall(r"^(\w+)=(.*)$", output.read_text(), re.M)
        return dict(short) | {name: value for name, _, value in found}


def _evaluate(expression, scope):
    names = {name: _wrapped(value) for name, value in scope.items()}
    names["fromJSON"] = lambda text: _wrapped(json.loads(text))
    return eval(expression.replace("&&", "and").replace("||", "or"), names)


def _fill(text, scope):
    return _EXPRESSION.sub(lambda match: str(_evaluate(match[1], scope)), str(text))


def _filled(mapping, scope):
    return {name: _fill(value, scope) for name, value in mapping.items()}
