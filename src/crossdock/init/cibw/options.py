"""Which wheels cibuildwheel would build, and with what, by its own reader and selectors."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, override

from cibuildwheel.architecture import Architecture
from cibuildwheel.options import (
    CONFIG_FILE_NAMES,
    EnvironmentFormat,
    InheritRule,
    ListFormat,
    OptionFormat,
    OptionsReader,
    ShlexTableFormat,
)
from cibuildwheel.selector import BuildSelector, EnableGroup, TestSelector
from cibuildwheel.typing import PLATFORMS, PlatformName
from cibuildwheel.util import resources
from packaging.specifiers import SpecifierSet

from crossdock.init.cibw import windows, workflows
from crossdock.init.cibw.workflows import Run
from crossdock.init.report import Report
from crossdock.init.tree import Tree

_WORDS, _STEPS = ListFormat(" "), ListFormat(" && ")
_FORMATS: dict[str, OptionFormat] = {
    **dict.fromkeys(("environment", "test-environment"), EnvironmentFormat()),
    **dict.fromkeys(("before-all", "before-build", "before-test", "test-command"), _STEPS),
    **dict.fromkeys(("repair-wheel-command", "audit-command"), _STEPS),
    **dict.fromkeys(("environment-pass", "test-requires", "test-groups"), _WORDS),
    "test-extras": ListFormat(","),
    "test-sources": ListFormat(" ", shlex.quote),
    "config-settings": ShlexTableFormat(default_value=""),
    **dict.fromkeys(
        ("build-frontend", "container-engine", "dependency-versions"),
        ShlexTableFormat("; ", ":", allow_merge=False),
    ),
    "build-verbosity": _WORDS,
}
_DESKTOPS: tuple[PlatformName, ...] = ("linux", "macos", "windows")
# What `auto` and `auto32` mean on a runner whose name has the word.
_NATIVE = {
    "linux": {
        "riscv": "riscv64",
        "ppc": "ppc64le",
        "s390": "s390x",
        "arm": "aarch64",
        "": "x86_64",
    },
    "macos": {"intel": "x86_64", "-13": "x86_64", "": "arm64"},
    "windows": {"arm": "ARM64", "": "AMD64"},
}
_SEEN_ANYWAY = {"macos": ["MACOSX_DEPLOYMENT_TARGET"]}
_NARROW = {"x86_64": "i686", "aarch64": "armv7l", "AMD64": "x86"}


@dataclass(frozen=True)
class Options:
    """Those of one wheel that differ from cibuildwheel's defaults, as it spells them."""

    values: frozendict[str, str] = frozendict()
    passed: frozendict[str, str] = frozendict()  # what the workflow gives `environment-pass`
    image: str = ""
    skips_tests: bool = False

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")


class _Reader(OptionsReader):
    """Takes settings that were written for an older cibuildwheel too."""

    def __init__(self, path: Path | None, platform: PlatformName, run: Run, report: Report) -> None:
        self.report = report
        super().__init__(path, platform=platform, env=run.env)

    @override
    def _load_file(self, filename: Path) -> tuple[dict[str, Any], dict[str, Any]]:
        common, own = super()._load_file(filename)
        if filename != resources.DEFAULTS:
            known = {*self.default_options, *PLATFORMS, "inherit", "overrides", "select"}
            for table in (common, own, *common.get("overrides", ())):
                for name in sorted(table.keys() - known):
                    del table[name]
                    self.report.leave(name, "", "today's cibuildwheel has no such setting")
        return common, own


@dataclass(frozen=True)
class _Selection:
    run: Run
    reader: _Reader
    requires_python: SpecifierSet

    def setting(self, name: str, rule: InheritRule = InheritRule.NONE) -> str:
        return self.reader.get(name, env_plat=False, option_format=_WORDS, default_env_rule=rule)

    @cached_property
    def identifiers(self) -> list[str]:
        every = [c["identifier"] for c in resources.read_python_configs(self.reader.platform)]
        if only := self.run.env.get("CIBW_ONLY"):
            return [name for name in every if name == only]
        words = self.setting("enable", InheritRule.APPEND).split()
        enabled = frozenset(group for group in EnableGroup if {group, "all"} & {*words})
        selects = BuildSelector(
            build_config=self.setting("build") or "*",
            skip_config=self.setting("skip"),
            requires_python=self.requires_python,
            enable=enabled,
        )
        endings = tuple("win32" if a == "x86" else f"_{a}".lower() for a in self._architectures())
        return [name for name in every if name.endswith(endings) and selects(name)]

    def _architectures(self) -> set[Architecture]:
        platform, runner = self.reader.platform, self.run.runner
        text = self.reader.get("archs", option_format=_WORDS, ignore_empty=True).strip()
        # Without a workflow, nothing says which machines ran it, or with which `--archs`.
        if platform not in _NATIVE or (runner is None and "auto" in re.split(r"[\s,]+", text)):
            return Architecture.all_archs(platform)
        words = _NATIVE[platform]
        own = words[next(word for word in words if word in (runner or ""))]
        meanings = dict.fromkeys(("auto", "auto64", "native"), own)
        meanings["auto32"] = _NARROW.get(own, own)
        meanings["auto"] += " x86" * (own == "AMD64")
        named = " ".join(meanings.get(word, word) for word in re.split(r"[\s,]+", text))
        return Architecture.parse_config(named, platform)

    def options(self, identifier: str) -> Options:
        reader, usual = self.reader, _defaults(self.reader.platform)
        kind, _, arch = identifier.partition("-")[2].partition("_")
        with reader.identifier(identifier):
            values = {name: reader.get(name, option_format=f) for name, f in _FORMATS.items()}
            image, setting = "", f"{kind}-{arch}-image"
            if setting in reader.default_options:
                variable = f"CIBW_{setting.upper().replace('-', '_')}"
                tables = [reader.config_options, reader.config_platform_options]
                tables += [o.options for o in reader.active_config_overrides]
                is_set = reader.env.get(variable) or any(setting in table for table in tables)
                image = reader.get(setting, ignore_empty=True) if is_set else ""
        # Outside a container, a build sees the workflow's own variables.
        seen = [*values["environment-pass"].split(), *_SEEN_ANYWAY.get(reader.platform, ())]
        passed = {n: v for n in seen if (v := reader.env.get(n))}
        own = windows.translated(values, reader.report) if reader.platform == "windows" else values
        changed = {
            name: own[name].strip()
            for name, value in values.items()
            if value != usual.get(name, option_format=_FORMATS[name])
        }
        skips_tests = not TestSelector(skip_config=self.setting("test-skip"))(identifier)
        return Options(frozendict(changed), frozendict(passed), image, skips_tests)


@cache
def _defaults(platform: PlatformName) -> OptionsReader:
    return OptionsReader(platform=platform, env={})


class Configuration:
    def __init__(self, tree: Tree, requires_python: SpecifierSet, report: Report) -> None:
        self._tree, self._requires_python, self._report = tree, requires_python, report
        runs = workflows.runs(tree.root, report)
        has_file = any(map(tree.has, set(CONFIG_FILE_NAMES) - {"pyproject.toml"}))
        self.exists = bool(runs or has_file or tree.table("tool", "cibuildwheel"))
        self._selections = [s for run in runs or [Run()] * self.exists for s in self._of(run)]
        self.wheels: dict[str, _Selection] = {}  # by identifier; the first run to build one counts
        for selection in self._selections:
            self.wheels = dict.fromkeys(selection.identifiers, selection) | self.wheels
        for name in ("build", "skip", "enable", "archs", "overrides"):
            if any(self._is_set(name, selection) for selection in self._selections):
                report.carry(name)

    def options(self, identifier: str) -> Options:
        """A wheel that the project does not build gets those of its nearest Linux wheel."""
        python = identifier.partition("-")[0]
        names = (identifier, f"{python}-manylinux_aarch64", f"{python}-manylinux_x86_64")
        near = (*names, *(name for name in self.wheels if re.match(r"cp\d+-manylinux", name)))
        if selection := next(filter(None, map(self.wheels.get, near)), None):
            return selection.options(identifier)
        return next(self._of(Run({"CIBW_PLATFORM": "linux"}))).options(identifier)

    def _of(self, run: Run) -> Iterator[_Selection]:
        root = self._tree.root
        named = run.env.get("CIBW_CONFIG_FILE", "").replace("{package}", ".")
        path = next((root / n for n in (named, *CONFIG_FILE_NAMES) if (root / n).is_file()), None)
        for platform in (p for p in sorted(PLATFORMS) if p == run.platform or self._may_be(p, run)):
            yield _Selection(run, _Reader(path, platform, run, self._report), self._requires_python)

    def _may_be(self, platform: PlatformName, run: Run) -> bool:
        has_settings = bool(self._tree.table("tool", "cibuildwheel", platform))
        return "CIBW_ONLY" in run.env or (
            not run.platform and (platform in _DESKTOPS or has_settings)
        )

    @staticmethod
    def _is_set(name: str, selection: _Selection) -> bool:
        reader, variable = selection.reader, f"CIBW_{name.upper()}"
        in_file = name in reader.config_options | reader.config_platform_options
        return in_file or bool({variable, f"{variable}_LINUX"} & reader.env.keys())
