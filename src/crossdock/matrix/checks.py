"""Mistakes that involve more than one setting."""

import re
from collections.abc import Iterator, Sequence

from packaging.version import Version

from crossdock.matrix.document import Table
from crossdock.matrix.loading import Entry
from crossdock.matrix.problems import Problems
from crossdock.platforms import ANY, BASELINES, CPUS, HOST, PLATFORMS, Platform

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
    if entry.intact("builder", "commands", "artifacts") and not entry.disabled:
        yield from _builder_mistakes(entry)
    if platform is ANY:
        if "archive" in row.artifacts and row.builder == "cmake" and entry.intact("artifacts"):
            yield entry.line, f"'{row.id}' has no binaries to archive; set 'artifacts: [sdist]'"
        return
    yield from _foreign_cpus(entry, platform)
    if platform.family == "ios" and "wheel" in row.artifacts and entry.intact("artifacts"):
        yield entry.line, f"'{row.id}' makes an xcframework, no wheel; set 'artifacts: archive'"
    if platform.family == "ios" and row.toolchain.lower() != "zig":
        yield entry.line_of("toolchain"), "an xcframework is built only with 'toolchain: zig'"
    if row.ctest and platform.cpus[0] in (HOST, "xcode"):
        advice = f"set 'ctest: false' for '{row.id}'"
        yield entry.line_of("ctest"), f"nothing on Linux can run {platform.name}'s tests; {advice}"
    key, floor = ("glibc", row.glibc) if platform.family == "linux" else ("min-os", row.min_os)
    if floor and Version(floor) < Version(platform.oldest_os):
        advice = f"write {platform.oldest_os} or later"
        yield entry.line_of(key), f"{key} {floor} is too old for {platform.name}; {advice}"
    if row.toolchain.lower() == "ndk" and platform.family != "android":
        yield entry.line_of("toolchain"), f"the NDK builds for Android, not for {platform.name}"
    if platform.family == "android" and row.min_os and not row.min_os.isdigit():
        yield entry.line_of("min-os"), f"min-os {row.min_os} is no API level; write one such as 24"
    expects = row.smoke.expect or any(row.smoke.cpus.values())
    if expects and not (row.smoke.archive or row.smoke.wheel):
        yield entry.line_of("smoke"), "output is expected of no command; add 'archive' or 'wheel'"
    if row.baseline and CPUS[row.baseline].platform != platform.name:
        own = ", ".join(name for name in BASELINES if CPUS[name].platform == platform.name)
        advice = f"choose from {own}" if own else "remove it"
        yield entry.line_of("baseline"), f"'{row.baseline}' is no {platform.name} CPU; {advice}"
    cpus = (*(row.smoke.cpus or platform.cpus), *filter(None, [row.baseline]))
    counted = {name for cpu in cpus for name in CPUS[cpu].counters}
    for name in row.smoke.must_count if entry.intact("smoke") else ():
        if name not in counted:
            models = " or ".join(cpu.name for cpu in CPUS.values() if name in cpu.counters)
            yield entry.line_of("smoke", "must-count"), f"no CPU here counts {name}; add {models}"
    for name, value in row.defines.items():
        if re.fullmatch("CMAKE_(INSTALL_PREFIX|TOOLCHAIN_FILE)", name):
            yield entry.line_of("defines", name), f"crossdock sets {name}; remove '{value[:40]}'"


def _builder_mistakes(entry: Entry) -> Iterator[Mistake]:
    row = entry.row
    if row.builder == "command" and not row.commands:
        yield entry.line_of("builder"), "this builder needs 'commands'; add them"
    if row.commands and row.builder != "command":
        yield entry.line_of("commands"), "nothing would run these; add 'builder: command'"
    if row.builder == "cibuildwheel" and "archive" in row.artifacts:
        yield entry.line_of("builder"), "cibuildwheel makes no archive; set 'artifacts: wheel'"
    if row.packages and row.platform != ANY.name and row.toolchain.lower() != "zig":
        yield entry.line_of("packages"), "only 'toolchain: zig' takes packages; remove one of them"


def _foreign_cpus(entry: Entry, platform: Platform) -> Iterator[Mistake]:
    # Read as typed, so that one unknown name does not hide a misplaced one.
    smoke = entry.node.get("smoke")
    typed = smoke.get("cpus", "") if isinstance(smoke, Table) else ""
    for name in [typed] if isinstance(typed, str) else typed:
        cpu = CPUS.get(name.lower()) if isinstance(name, str) else None
        if cpu and cpu.platform not in (None, platform.name):
            own = ", ".join(c.name for c in CPUS.values() if c.platform == platform.name)
            message = f"CPU '{cpu.name}' cannot run {platform.name}; choose from {own or HOST}"
            yield entry.line_of("smoke", "cpus", str(name)), message
