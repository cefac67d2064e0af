"""A first matrix's rows, for the platforms that `plan` would accept."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from crossdock.build import sdks
from crossdock.build.refusals import refusals
from crossdock.build.rows import RowPlan
from crossdock.hardware.architectures import CPUS
from crossdock.init import libraries
from crossdock.init.report import Report
from crossdock.init.survey import Survey
from crossdock.matrix import model
from crossdock.systems import ANY, PLATFORMS
from crossdock.systems.base import System

type Settings = dict[str, Any]

ANDROID = PLATFORMS["android-arm64"]
_GROUPS = {"musl": "Linux (musl)", "macos": "macOS", "ios": "iOS", ANY.name: "Source"}


def archive_rows(survey: Survey, report: Report) -> list[Settings]:
    packages, rows = sorted(libraries.required(survey.tree, {}, report)), []
    for system in PLATFORMS.values():
        if system.is_portable or system.sdk or refusal(survey, system):
            continue
        if system.hosts and len(system.parts) > 1:
            continue  # each of its halves has a row
        if packages and not system.takes_packages:
            report.choose(f"Linux rows only, since Debian provides {', '.join(packages)}.")
            continue
        has_ctest = survey.has_ctest and bool(CPUS[system.default_cpus[0]].qemu)
        row = bare_row(system) | {"packages": packages, "ctest": has_ctest}
        row |= unless_provided(system, packages, report)
        rows.append(row)
    return [*rows, *android_rows(survey)]


def unless_provided(system: System, packages: Sequence[str], report: Report) -> Settings:
    """What disables a row whose libraries the system cannot be given."""
    found = dict(replace(system, packages=tuple(packages)).refusals((), "zig"))
    if not (reason := found.get("packages")):
        return {}
    report.leave("platforms", system.name, f"the row is disabled: {reason}")
    return {"packages": [], "disabled": reason}


def bare_row(system: System) -> Settings:
    arch = system.name.partition("-")[2].replace("x64", "x86-64")
    return {
        "id": system.name,
        "label": f"{group_of(system)} {arch}".strip(),
        "platform": system.name,
    }


def group_of(system: System) -> str:
    family = system.name.partition("-")[0]
    return _GROUPS.get(family, family.title())


def plain_plan(survey: Survey, system: System) -> RowPlan:
    kind = "wheel" if survey.python else "archive"
    row = model.Row.model_validate({"id": system.name, "platform": system.name, "artifacts": kind})
    return RowPlan(row, "", project=survey.python, archive=None if survey.python else kind)


def refusal(survey: Survey, system: System) -> str | None:
    """What `plan` would say against a plain row, the choice of its Python aside."""
    plan = plain_plan(survey, system)
    found = (
        *system.refusals(plan.row.artifacts, plan.row.toolchain),
        *refusals(plan, survey.tree.root),
    )
    return next((reason for setting, reason in found if setting != "python"), None)


def android_rows(survey: Survey) -> list[Settings]:
    row, project = bare_row(ANDROID), survey.python
    if project and (project.has_extensions or not project.uses_scikit_build):
        variable, sdk = ANDROID.sdk, "the Android SDK with its NDK"
        row |= {"builder": "cibuildwheel", "smoke": {"allow-not-run": True}}
    elif refusal(survey, ANDROID):
        return []
    else:
        variable, sdk = sdks.NDK, "the Android NDK"
        row |= {"toolchain": "ndk", "ctest": survey.has_ctest}
    if project and not all(
        project.supports(p.version) for p in plain_plan(survey, ANDROID).pythons
    ):
        row["disabled"] = "Android needs Python 3.13 or later"
    elif not os.environ.get(variable):
        row["disabled"] = f"install {sdk}, set {variable} to its folder, and delete this line"
    return [row]
