"""Test requirements, cut down to what a platform with few wheels can be expected to have."""

import re

from packaging.requirements import Requirement
from packaging.specifiers import Specifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from crossdock.init.report import Report
from crossdock.init.requirements import Requirements
from crossdock.init.suite_needs import pytest_options

_DEVELOPMENT_TOOLS = re.compile(
    r"ruff|black|isort|(auto)?flake8?.*|pyflakes|pylint|py(code|doc)style|bandit|codespell|cogapp"
    r"|mypy|(based)?pyright|ty|pyrefly|types-.+|.+-stubs|pre-commit.*|prek|sphinx.*|furo|mkdocs.*"
    r"|tox.*|nox|uv|twine|cibuildwheel|auditwheel|abi3audit|towncrier|ipython|asv|check-manifest"
    r"|codecov|coveralls|diff-cover"
)
_COVERAGE_TOOLS = re.compile(r"coverage|pytest-cov|covdefaults")


def needed(requires: Requirements, commands: str, report: Report) -> list[str]:
    requires.open_extras()
    used = f"{commands} {pytest_options(requires.tree)}"
    measures = re.search(r"--(no-)?cov\b|pytest_cov|\bcoverage\b", used)
    kept = []
    for text, requirement in requires.named.items():
        name = canonicalize_name(requirement.name)
        is_idle = _DEVELOPMENT_TOOLS.fullmatch(name) and name not in commands.split()
        if is_idle or (_COVERAGE_TOOLS.fullmatch(name) and not measures):
            reason = "the command does not run it; if a test does, add it to `smoke.requires`"
            report.leave("test requirements", name, reason)
        elif name.startswith("pytest") or (bounded := _as_upper_bound(requirement)) == text:
            kept.append(text)
        else:
            kept.append(bounded)
            report.choose(
                "Versions in `smoke.requires` are upper bounds only, so that Debian's older "
                "build can serve where there is no wheel."
            )
    bounded_names = {
        Requirement(text).name for text in kept if not re.fullmatch(r"[\w.-]+|.*;.*", text)
    }
    return [text for text in dict.fromkeys(kept) if text not in bounded_names]


def _as_upper_bound(requirement: Requirement) -> str:
    def bound(specifier: Specifier) -> str:
        if specifier.operator == "~=":
            *start, last, _ = Version(specifier.version).release
            return f"<{'.'.join(map(str, [*start, last + 1]))}"
        if specifier.operator.startswith(">"):
            return ""
        is_pin = specifier.operator == "==" and "*" not in specifier.version
        return f"<={specifier.version}" if is_pin else str(specifier)

    loose = Requirement(str(requirement))
    loose.specifier = SpecifierSet(",".join(map(bound, requirement.specifier)))
    return str(loose)
