"""Mistakes that involve more than one setting."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.version import Version

from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import HOST, XCODE
from crossdock.matrix.document import Table
from crossdock.matrix.loading import Entry
from crossdock.matrix.problems import Problems
from crossdock.systems import PLATFORMS
from crossdock.systems.base import System

Mistake = tuple[int, str]


def check_entries(entries: Sequence[Entry], problems: Problems) -> None:
    first_lines: dict[str, int] = {}
    for entry in entries:
        name, line = entry.row.id, entry.line_of("id")
        if name.lower() in first_lines:
            first = first_lines[name.lower()]
            problems.add(line, f"duplicate id '{name}', first on line {first}; rename one of them")
        first_lines.setdefault(name.lower(), line)
        for mistake in _row_mistakes(entry):
            problems.add(*mistake)


def _row_mistakes(entry: Entry) -> Iterator[Mistake]:
    row = entry.row
    if row.platform is None:
        if not entry.disabled and entry.intact("platform", "disabled"):
            yield entry.line, f"'{row.id}' has no platform; choose from {', '.join(PLATFORMS)}"
        return
    platform = PLATFORMS[row.platform]
    if row.commands and row.builder != "command" and entry.intact("builder") and not entry.disabled:
        yield entry.line_of("commands"), "nothing would run these; add 'builder: command'"
    if entry.intact("artifacts", "smoke", "builder") and not entry.disabled:
        yield from _without_effect(entry, platform)
    if platform.is_portable:
        if "archive" in row.artifacts and row.is_cross_built and entry.intact("artifacts"):
            yield entry.line, f"'{row.id}' has no binaries to archive; set 'artifacts: [sdist]'"
        return
    yield from _foreign_cpus(entry, platform)
    key = platform.floor_setting
    floor = {"glibc": row.glibc, "min-os": row.min_os}.get(key) or platform.oldest
    for name in ("glibc", "min-os") if not key else ():
        if name in entry.own:
            yield entry.line_of(name), f"'{name}' has no effect on {platform.name}; remove it"
    chosen = replace(platform, floor=floor, packages=row.packages)
    artifacts = row.artifacts if entry.intact("artifacts") else ()
    for setting, message in chosen.refusals(artifacts, row.toolchain.lower()):
        yield entry.line_of(setting), message
    if row.ctest and not CPUS[platform.default_cpus[0]].qemu:
        advice = f"set 'ctest: false' for '{row.id}'"
        yield entry.line_of("ctest"), f"nothing on Linux can run {platform.name}'s tests; {advice}"
    if Version(floor) < Version(platform.oldest):
        advice = f"write {platform.oldest} or later"
        yield entry.line_of(key), f"{key} {floor} is too old for {platform.name}; {advice}"
    if row.baseline and CPUS[row.baseline] not in platform.models:
        own = ", ".join(cpu.name for cpu in platform.models if cpu.march)
        advice = f"choose from {own}" if own else "remove it"
        yield entry.line_of("baseline"), f"'{row.baseline}' is no {platform.name} CPU; {advice}"
    cpus = (*(row.smoke.cpus or platform.default_cpus), *filter(None, [row.baseline]))
    counted = {name for cpu in cpus for name in CPUS[cpu].counters}
    for name in row.smoke.must_count if entry.intact("smoke") else ():
        if name not in counted:
            models = " or ".join(cpu.name for cpu in CPUS.values() if name in cpu.counters)
            yield entry.line_of("smoke", "must-count"), f"no CPU here counts {name}; add {models}"
    for name, value in row.defines.items():
        if re.fullmatch("CMAKE_(INSTALL_PREFIX|TOOLCHAIN_FILE)", name):
            yield entry.line_of("defines", name), f"crossdock sets {name}; remove '{value[:40]}'"


def _without_effect(entry: Entry, platform: System) -> Iterator[Mistake]:
    """A setting in `defaults` may be meant for other rows, but the row's own must take effect."""
    row, own = entry.row, entry.own.get("smoke")
    # An sdist is checked through a wheel that is built from it.
    is_run = {"wheel": bool({"wheel", "sdist"} & {*row.artifacts})}
    is_run["archive"] = "archive" in row.artifacts and not platform.is_portable
    is_run["archive"] &= XCODE.name not in platform.default_cpus
    has_commands = any(getattr(row.smoke, kind) for kind in is_run if is_run[kind])
    counted = {
        name for cpu in (*row.smoke.cpus, row.baseline or "host") for name in CPUS[cpu].counters
    }
    causes = {
        **{kind: f"the row has no {kind} that is run" for kind in is_run if not is_run[kind]},
        **({} if has_commands else dict.fromkeys(("expect", "facts"), "no command prints it")),
        **({"cpus": "the platform 'any' runs only here"} if platform.is_portable else {}),
        **(
            {} if counted >= {*row.smoke.must_not_count} else {"must-not-count": "no CPU counts it"}
        ),
    }
    expects = row.smoke.expect or any(row.smoke.cpus.values())
    if expects and not (row.smoke.archive or row.smoke.wheel or platform.is_portable):
        yield entry.line_of("smoke"), "output is expected of no command; add 'archive' or 'wheel'"
        return
    if any(row.smoke.cpus.values()) and not has_commands:
        causes["cpus"] = "no command prints what it expects"
    for key, cause in causes.items():
        if isinstance(own, Table) and own.get(key):
            yield entry.line_of("smoke", key), f"smoke.{key} has no effect, as {cause}; remove it"
    can_package = "archive" in row.artifacts and platform.package_formats
    if "linux-packages" in entry.own and row.linux_packages.formats and not can_package:
        cause = "only the archive of a linux-* row becomes a deb or an rpm"
        yield entry.line_of("linux-packages"), f"{cause}; remove 'linux-packages'"
    if "ctest" in entry.own and row.ctest and (not row.is_cross_built or platform.is_portable):
        yield entry.line_of("ctest"), "only a CMake build runs CTest; remove 'ctest'"


def _foreign_cpus(entry: Entry, platform: System) -> Iterator[Mistake]:
    # Read as typed, so that one unknown name does not hide a misplaced one.
    smoke = entry.node.get("smoke")
    typed = smoke.get("cpus", "") if isinstance(smoke, Table) else ""
    for name in [typed] if isinstance(typed, str) else typed:
        cpu = CPUS.get(name.lower()) if isinstance(name, str) else None
        if cpu and cpu not in (HOST, *platform.models):
            own = ", ".join(model.name for model in platform.models)
            message = f"CPU '{cpu.name}' cannot run {platform.name}; choose from {own or HOST.name}"
            yield entry.line_of("smoke", "cpus", str(name)), message
