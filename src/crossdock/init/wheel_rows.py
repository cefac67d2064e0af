"""A Python project's rows: which platforms and Pythons, each with its settings."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from packaging.version import Version
from pydantic import ValidationError

from crossdock.build.backends.cibuildwheel import identifiers, platform_identifier
from crossdock.init import handed_over, libraries
from crossdock.init.build_settings import build_settings
from crossdock.init.cibw.options import Configuration, Options
from crossdock.init.deployment import with_min_os
from crossdock.init.report import Report
from crossdock.init.rows import (
    ANDROID,
    Settings,
    android_rows,
    bare_row,
    plain_plan,
    refusal,
    unless_provided,
)
from crossdock.init.smoke import smoke
from crossdock.init.survey import Survey
from crossdock.init.tree import is_own
from crossdock.matrix import model
from crossdock.python import sources
from crossdock.python.spec import PYPYS, PYTHONS, PythonSpec
from crossdock.support.errors import InputError
from crossdock.systems import ANY, PLATFORMS
from crossdock.systems.base import System

# What people come for, since cibuildwheel emulates their whole build.
_ALWAYS = ("linux-arm64", "linux-riscv64")
# A classifier, or the way in which each tool declares that a module needs no GIL.
_FREE_THREADED = re.compile(
    r"Python :: Free Threading|Py_MOD_GIL_NOT_USED|mod_gil_not_used|gil_used *= *false"
    r"|freethreading_compatible\W+True|nanobind_add_module\([^)]*FREE_THREADED"
)
_MAY_DECLARE = (".toml", ".cfg", ".py", ".pyx", ".c", ".cc", ".cpp", ".rs", ".txt", ".build")
_KEEP = "keep cibuildwheel for these"
_INTERPRETERS = {"pp": "PyPy", "gp": "GraalPy"}


@dataclass
class WheelRows:
    survey: Survey
    report: Report

    def __post_init__(self) -> None:
        assert self.survey.python
        self.project = self.survey.python
        self.cibw = Configuration(self.survey.tree, self.project.requires_python, self.report)
        self._settings = cache(self._translated)

    def rows(self) -> list[Settings]:
        if not any(self.project.supports(python.version) for python in PYTHONS.values()):
            raise InputError(
                f"the project requires Python {self.project.requires_python}, "
                f"and crossdock can get only {', '.join(PYTHONS)}"
            )
        source = {"id": "sdist", "label": "Source distribution", "platform": ANY.name}
        if self.survey.is_pure and (self.project.is_pure or not self.cibw.exists):
            source |= {"id": "any", "label": "Wheel and source distribution"}
            settings = self._settings(self.cibw.options("cp313-manylinux_x86_64"))
            return [{**source, "artifacts": ["wheel", "sdist"], **settings}]
        systems = [s for s in PLATFORMS.values() if not (s.is_portable or s.sdk)]
        rows = [row for s in systems for row in (*self._of(s), *self._from_cibuildwheel(s))]
        variants = (variant for s in (*systems, ANDROID) for variant in s.wheel_variants)
        self._report_the_rest(set(map(platform_identifier, variants)))
        for row in android_rows(self.survey):
            if "builder" not in row:
                options = self.cibw.options(f"cp313-{platform_identifier(ANDROID)}")
                row |= self._settings(options)
                row.pop("packages", None)
            rows.append(row)
        return [*rows, {**source, "artifacts": "sdist"}]

    def _of(self, system: System) -> Iterator[Settings]:
        platform = platform_identifier(system)
        asked = [name for name in self.cibw.wheels if name.endswith(f"-{platform}")]
        asked = [name for name in asked if name.startswith("cp")]
        if self.cibw.exists and not asked and system.name not in _ALWAYS:
            return
        if not system.has_toolchain or len(system.wheel_variants) > 1:
            return
        if reason := refusal(self.survey, system) or self._own_refusal(system):
            self.report.leave("platforms", system.name, reason.replace(system.name, "each"))
            return
        groups = self._grouped(system, self._pythons(system, asked))
        groups.sort(key=lambda group: (sources.default(system) not in group[1], -len(group[1])))
        for settings, group in groups:
            row = bare_row(system)
            if group is not groups[0][1]:
                row["id"] += f"-{group[0].abi}"
                row["label"] += f", Python {' and '.join(map(str, group))}"
            if tuple(group) != plain_plan(self.survey, system).pythons:
                row["python"] = list(map(str, group))
            yield row | settings

    def _own_refusal(self, system: System) -> str | None:
        name = re.escape(system.markers.get("sys_platform", "linux"))
        is_named = re.compile(rf"sys\.platform( == | in .*|\.startswith\()'{name}'.*")
        for node in self.survey.tree.python("setup.py").body:
            match node:
                case ast.If(test, [ast.Raise()]) if is_named.fullmatch(ast.unparse(test)):
                    return "its setup.py refuses to run there"
        return None

    def _from_cibuildwheel(self, system: System) -> Iterator[Settings]:
        if row := handed_over.row_for(system, self.cibw.wheels, self.report):
            first = identifiers(system, PythonSpec.named(row["python"][0]))[0]
            if first in self.cibw.wheels and system.builds_modules:
                # cibuildwheel reads the rest from the project itself.
                own = self._for(system, self.cibw.options(first))
                wanted = ("min-os", "smoke") if "smoke" not in row else ()
                row |= {name: own[name] for name in wanted if name in own}
            yield row

    def _grouped(
        self, system: System, pythons: list[PythonSpec]
    ) -> list[tuple[Settings, list[PythonSpec]]]:
        """The Pythons that have the same settings, or that an earlier one's wheel serves."""
        groups: list[tuple[Settings, list[PythonSpec]]] = []

        def serves(settings: Settings, group: list[PythonSpec], python: PythonSpec) -> bool:
            tag = self.project.given(settings.get("config-settings", {})).wheel_tag
            return tag(python) in map(tag, group)

        for python in pythons:
            same = next((group for s, group in groups if serves(s, group, python)), [])
            if not same:
                identifier = f"{python.abi}-{platform_identifier(system)}"
                settings = self._for(system, self.cibw.options(identifier))
                if not (same := next((group for s, group in groups if s == settings), [])):
                    groups.append((settings, same))
            same.append(python)
        return groups

    def _pythons(self, system: System, asked: list[str]) -> list[PythonSpec]:
        usual = list(plain_plan(self.survey, system).pythons)
        if not self.cibw.exists:
            threaded = [p for p in PYTHONS.values() if p.threading and p.with_gil in usual]
            return sorted(usual + threaded) if self._is_free_threaded else usual
        if not asked:
            self.report.choose(f"A row for {system.name}, which the project did not build.")
            linux = [name for name in self.cibw.wheels if "-manylinux" in name]
            asked = [name for name in linux if name.endswith(("x86_64", "aarch64"))] or linux
        abis = {name.partition("-")[0] for name in asked}
        return [python for python in PYTHONS.values() if python.abi in abis] or usual

    @cached_property
    def _is_free_threaded(self) -> bool:
        tree = self.survey.tree
        texts = (tree.text(p) for p in tree.paths if p.suffix in _MAY_DECLARE and is_own(p))
        own = (text for text in texts if "Generated by Cython" not in text[:100])
        return any(map(_FREE_THREADED.search, own))

    def _translated(self, options: Options) -> Settings:
        settings = build_settings(self.survey, options, self.report)
        tests = _valid(model.Smoke, _filled(smoke(self.survey, options, self.report)), self.report)
        return _valid(model.Settings, _filled(settings | {"smoke": tests}), self.report)

    def _for(self, system: System, options: Options) -> Settings:
        settings = dict(self._settings(replace(options, image="")))
        if not system.takes_packages:
            kept = [name for name in settings.pop("packages", ()) if name in system.also_takes]
            settings |= _filled({"packages": kept})
        packages = settings.get("packages", ())
        if system.floor_variable:
            settings = with_min_os(settings, system, self.report)
        if system.floor_setting != "glibc":
            return settings | unless_provided(system, packages, self.report)
        if packages:
            self.report.choose(f"Debian's {', '.join(packages)}, which may raise `glibc`.")
        system = replace(system, packages=tuple(packages))
        lowest = libraries.lowest_glibc(system)
        glibc = self._glibc(options.image, lowest) if options.image else lowest
        return settings | ({"glibc": glibc} if glibc != system.default_floor else {})

    def _glibc(self, image: str, lowest: str) -> str:
        found = re.search(r"manylinux(?:_2_(\d+)|(2014|2010|1))", image)
        if not found:
            self.report.leave("images", image, "set `glibc`, and name its libraries in `packages`")
            return lowest
        glibc = f"2.{found[1] or {'2014': 17, '2010': 12, '1': 5}[found[2]]}"
        if Version(glibc) < Version(lowest):
            self.report.leave("images", found[0], f"these rows need glibc {lowest}")
            return lowest
        self.report.carry("the images' glibc")
        return glibc

    def _report_the_rest(self, known: set[str]) -> None:
        abis = {python.tag + python.threading for python in (PYTHONS | PYPYS).values()}
        for identifier in sorted(self.cibw.wheels):
            abi, _, platform = identifier.partition("-")
            if platform not in known:
                has_kin = any(
                    name.partition("_")[0] == platform.partition("_")[0] for name in known
                )
                name = platform if has_kin else platform.partition("_")[0]
                self.report.leave("platforms", name, f"crossdock has no such platform; {_KEEP}")
            elif abi not in abis:
                name = f"{_INTERPRETERS.get(abi[:2], '')} 3.{abi[3:].partition('_')[0]}".strip()
                self.report.leave("Pythons", name, f"crossdock has no such Python; {_KEEP}")


def _filled(settings: Settings) -> Settings:
    return {name: value for name, value in settings.items() if value}


def _valid(section: type[model.Section], settings: Settings, report: Report) -> Settings:
    """What the matrix would refuse is told now, and not by the first `plan`."""
    try:
        section.model_validate(settings)
    except ValidationError as problem:
        errors = {str(error["loc"][0]): error["msg"] for error in problem.errors()}
        for name, message in errors.items():
            report.leave(name, "", message.replace("Value error,", "a value"))
        return {name: value for name, value in settings.items() if name not in errors}
    return settings
