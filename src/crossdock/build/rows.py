"""A row as planned, and the builds that it consists of."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import HOST, build_tag
from crossdock.manifest import Asset, AssetKind, Link, TargetResult
from crossdock.matrix.model import PACKAGE_FORMATS, Disabled, Row
from crossdock.python import sources
from crossdock.python.spec import DEFAULT, PYTHONS, PythonSpec
from crossdock.source.project import Project
from crossdock.systems import ANY, PLATFORMS, host_platform
from crossdock.systems.base import System
lazy from crossdock.formats import wheel

# Stands in a file name for a version that only the project's build can work out.
UNKNOWN_VERSION = "{version}"


def system_of(row: Row) -> System:
    """The row's platform, with what the row chooses of it."""
    system = replace(
        PLATFORMS[row.platform or ANY.name],
        baseline=CPUS[row.baseline] if row.baseline else None,
        packages=row.packages,
        external=row.external_libraries,
    )
    claimed = {"glibc": row.glibc, "min-os": row.min_os}.get(system.floor_setting)
    of_image = row.builder == "cibuildwheel" and not row.packages and system.image_floor
    return replace(system, floor=claimed or of_image or system.default_floor)


@dataclass(frozen=True, eq=False)
class RowPlan:
    row: Row
    group: str
    disabled: Disabled | None = None
    project: Project | None = None
    version: str | None = None
    archive: str | None = None
    companions: tuple[str, ...] = ()
    symbols_stem: str = ""  # starts the names of its archives of debug symbols
    summary: str = ""  # one line on the project, for its Linux packages
    wheel_row: RowPlan | None = None  # whose settings build a wheel from this row's sdist

    @property
    def id(self) -> str:
        return self.row.id

    @cached_property
    def system(self) -> System:
        return system_of(self.row)

    @cached_property
    def run_on(self) -> System:
        """The system whose Python tests its files. A machine runs one half of a universal file."""
        host = host_platform()
        halves = (part for part in self.system.parts if part.name == host.name)
        return host if self.system.is_portable else next(halves, self.system)

    @property
    def root_python(self) -> PythonSpec | None:
        """That of the target root for programs, so that a row fetches no root but its wheels'."""
        return next(iter(self.tested_in(self.pythons)), None) if host_platform().can_build else None

    @cached_property
    def pythons(self) -> tuple[PythonSpec, ...]:
        if "python" in self.row.model_fields_set:
            return tuple(sorted(set(map(PythonSpec.named, self.row.python))))
        admitted = [
            python
            for python in PYTHONS.values()
            if not python.threading and python.minor >= self.system.oldest_python
            if not self.project or self.project.supports(python.version)
        ]
        return tuple([p for p in admitted if p.is_maintained] or admitted or [DEFAULT])

    def tested_in(self, served: Sequence[PythonSpec]) -> list[PythonSpec]:
        """Where one wheel is run: in each Python that the row names, or else in the usual one."""
        at_hand = [python for python in served if not sources.absence(self.run_on, python)]
        if "python" in self.row.model_fields_set:
            return at_hand
        return [usual] if (usual := sources.default(self.run_on)) in at_hand else at_hand[-1:]

    def stand_in_for(self, wheel_name: str) -> list[PythonSpec]:
        """Any one Python at hand that takes the wheel, for when none that the row names is."""
        name, project = wheel_name.replace(UNKNOWN_VERSION, "0"), self.project
        usual_first = (sources.default(self.run_on), *sources.available(self.run_on))
        return [
            python
            for python in usual_first
            if wheel.serves(name, str(python)) and not sources.absence(self.run_on, python)
            if not project or project.supports(python.version)
        ][:1]

    @cached_property
    def wheels(self) -> dict[str, list[PythonSpec]]:
        """Each wheel's name, and the Pythons that it serves."""
        served = defaultdict(list)
        if self.project and "wheel" in self.row.artifacts:
            for python in self.pythons:
                tag = "py3-none" if self.system.is_portable else self.project.wheel_tag(python)
                for variant in self.system_for(python).wheel_variants:
                    served[self.wheel_name(self._package, tag, variant.wheel_tag)].append(python)
        return dict(served)

    def wheel_name(self, package: str, tag: str, built: str) -> str:
        """`built` is the platform tag that its builder gives it."""
        build = f"{build_tag(self.row.baseline)}-" if self.row.baseline else ""
        system = self.system_of_wheel(f"{package}-{tag}-{built}.whl")
        return f"{package}-{build}{tag}-{system.shipped_tag(built)}.whl"

    def system_for(self, python: PythonSpec | None) -> System:
        """A module needs no older system than its Python does."""
        row, project = self.row, self.project
        if not (python and project and project.has_extensions) or row.builder == "command":
            return self.system
        # PyPy needs as new a system as the latest CPython.
        minor = max(PYTHONS.values()).minor if python.is_pypy else python.minor
        return self.system.for_python(minor, bool(row.min_os), project.needs_rust)

    def system_of_wheel(self, name: str) -> System:
        """That of the first Python that it serves, which it is built with."""
        name = name.replace(UNKNOWN_VERSION, "0")
        system, *others = self._systems
        if others:
            first = next((p for p in self.pythons if wheel.serves(name, str(p))), None)
            system = self.system_for(first)
        variants = system.wheel_variants
        built = wheel.bare_tag(name.removesuffix(".whl").rpartition("-")[2])
        return next((v for v in variants if wheel.bare_tag(v.wheel_tag) == built), variants[0])

    @cached_property
    def _systems(self) -> set[System]:
        return set(map(self.system_for, self.pythons))

    @property
    def sdist(self) -> str | None:
        return f"{self._package}.tar.gz" if self.project and "sdist" in self.row.artifacts else None

    @property
    def linux_packages(self) -> dict[AssetKind, str]:
        """The file name of each, which follows the archive's."""
        stem = (self.archive or "").removesuffix(".zip").removesuffix(".tar.gz")
        wanted = {*self.row.linux_packages.formats} & {*self.system.package_formats}
        return {kind: f"{stem}.{kind}" for kind in PACKAGE_FORMATS if stem and kind in wanted}

    @cached_property
    def file_names(self) -> tuple[str, ...]:
        return tuple(name for build in self.builds for name in build.file_names)

    @cached_property
    def main_files(self) -> dict[str, AssetKind]:
        """The kind of each file but companions, Linux packages and debug symbols."""
        kinds: dict[str | None, AssetKind] = {self.archive: "archive", self.sdist: "sdist"}
        kinds |= dict.fromkeys(self.wheels, "wheel")
        return {name: kind for name, kind in kinds.items() if name}

    @cached_property
    def builds(self) -> list[Build]:
        is_own, project = self.row.is_cross_built, self.project
        # Which Pythons one wheel serves may not be known until it is built.
        is_known = is_own and project and (project.has_known_tags or self.system.is_portable)
        groups = [*self.wheels.values()] if is_known else [self.pythons] * bool(self.wheels)
        is_shared = self.row.components.archive and project and project.uses_scikit_build
        builds = [Build(self, ("wheel",), tuple(pythons)) for pythons in groups]
        if self.archive and builds and (is_shared or not is_own):
            builds[-1] = replace(builds[-1], kinds=("archive", "wheel"))
        elif self.archive:
            builds.insert(0, Build(self, ("archive",)))
        return [*builds, *[Build(self, ("sdist",))] * bool(self.sdist)]

    @cached_property
    def cpus(self) -> dict[str, tuple[str, ...]]:
        """Each CPU model to run on, with the lines expected there. The baseline comes first."""
        defaults = (self.row.baseline,) if self.row.baseline else self.system.default_cpus
        named = {} if self.system.is_portable else self.row.smoke.cpus
        models = {defaults[0]: (), **(named or dict.fromkeys(defaults, ()))}
        if self.system.is_always_run_natively:
            models.setdefault(HOST.name, ())
        return {name: (*self.row.smoke.expect, *lines) for name, lines in models.items()}

    def can_test(self, wheel_name: str) -> bool:
        """Debian's Python stands in for Android's, and cannot load that one's extension modules."""
        system = self.run_on
        return system.builds_modules or (system.uses_debian and "-none-" in wheel_name)

    @property
    def _package(self) -> str:
        assert self.project
        return f"{self.project.name}-{self.version or UNKNOWN_VERSION}"

    def unbuilt(self) -> TargetResult:
        """The row's place in the manifest before anything has happened to it."""
        return TargetResult(
            status="disabled" if self.disabled else "skipped",
            label=self.row.label or self.id,
            group=self.group,
            platform=self.system.name,
            floor=self.system.floor or None,
            note=self.row.note,
            allow_not_run=self.row.smoke.allow_not_run,
            on_index=self.row.on_index,
            reason=self.disabled.reason if self.disabled else None,
            link=self.disabled.link if self.disabled else None,
            links=tuple(Link(text=link.text, url=link.url) for link in self.row.links),
        )

    def left_out_of(self, result: TargetResult) -> list[PythonSpec]:
        """The Pythons that `--python` kept from getting their wheel, or from running it."""
        names = [asset.name for asset in result.files if asset.kind == "wheel"]
        tried = {c.python for c in result.checks if c.file in names} & {*map(str, self.pythons)}
        left_out = []
        for python in self.pythons if self.wheels and self.row.builder != "command" else ():
            name = next((name for name in names if wheel.serves(name, str(python))), None)
            served = [p for p in self.pythons if name and wheel.serves(name, str(p))]
            is_due = python in self.tested_in(served) and sources.is_certain(self.run_on, python)
            is_untried = tried and is_due and str(python) not in tried
            left_out += [python] * bool(not name or is_untried)
        return left_out


@dataclass(frozen=True)
class Build:
    """One wheel, archive or sdist: the unit of scheduling, caching, logs and failure.

    Where one compile serves a wheel and the row's archive, one build makes both.
    """

    plan: RowPlan
    kinds: tuple[str, ...]
    pythons: tuple[PythonSpec, ...] = ()  # those that its wheel serves; it is built with the first
    chosen: tuple[PythonSpec, ...] = ()  # those to test it in, where that is not all of them

    @property
    def name(self) -> str:
        return f"{self.plan.id}@{self._part}" if len(self.plan.builds) > 1 else self.plan.id

    @property
    def _part(self) -> str:
        return str(self.pythons[0]) if self.pythons else self.kinds[0]

    @property
    def has_symbols(self) -> bool:
        row = self.plan.row
        is_ours = row.toolchain.lower() == "zig" and row.builder != "cibuildwheel"
        return is_ours and self.plan.system.is_elf and "sdist" not in self.kinds

    @property
    def symbols_archive(self) -> str | None:
        if not (self.plan.row.debug_symbols and self.has_symbols):
            return None
        is_alone = sum(build.has_symbols for build in self.plan.builds) == 1
        return f"{self.plan.symbols_stem}{'' if is_alone else f'-{self._part}'}.tar.gz"

    @property
    def built_with(self) -> list[PythonSpec]:
        """Each in turn makes a wheel, unless an earlier one's serves it too."""
        project, first = self.plan.project, list(self.pythons[:1])
        # Back ends make a wheel for both kinds of Python only in a free-threaded one.
        if project and first and project.wheel_tag(first[0]).endswith("abi3t"):
            first = [PythonSpec.named(f"{first[0].version}t")]
        # A wheel for several Pythons is always made by the first, whichever of them is chosen.
        if not project or project.has_known_tags:
            return first
        if not self.chosen:
            return list(self.pythons)
        tags = set(map(project.wheel_tag, self.chosen))
        return sorted({*self.chosen, *(p for p in first if project.wheel_tag(p) in tags)})

    @property
    def file_names(self) -> list[str]:
        plan = self.plan
        wheels = [name for name, served in plan.wheels.items() if served[0] in self.pythons]
        archives = [plan.archive or "", *plan.companions, *plan.linux_packages.values()]
        names = {"archive": archives, "sdist": [plan.sdist or ""]}
        own = [name for kind in self.kinds for name in names.get(kind, wheels)]
        return [*own, *filter(None, [self.symbols_archive])]

    def owns(self, asset: Asset) -> bool:
        if asset.kind == "symbols":
            return asset.name == self.symbols_archive
        if asset.kind in PACKAGE_FORMATS:
            return "archive" in self.kinds
        if asset.kind != "wheel" or "wheel" not in self.kinds:
            return asset.kind in self.kinds
        # A stable-ABI wheel serves later Pythons too, and belongs to the earliest.
        served = (p for p in self.plan.pythons if wheel.serves(asset.name, str(p)))
        return next(served, self.pythons[0]) in self.pythons
