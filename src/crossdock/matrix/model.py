"""Every setting, once. Validation, the JSON Schema and the reference page all come from here."""

from typing import Annotated, Any, Final

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from crossdock.hardware.architectures import BASELINES, CPUS
from crossdock.matrix.values import (
    Commands,
    IndexAddress,
    InstallSource,
    Line,
    LinkTarget,
    Name,
    PythonRequirement,
    Raw,
    RelativePath,
    Several,
    Size,
    Text,
    Url,
    Variable,
    choice,
    listed,
    matching,
)
from crossdock.systems import PLATFORMS

ARTIFACTS = ("wheel", "archive", "sdist")
PACKAGE_FORMATS: Final = ("deb", "rpm")
BUILDERS = ("auto", "cmake", "meson", "cibuildwheel", "command")
MOST_JOBS = 256  # that GitHub allows in one fan-out
# Keys below these are the user's own words, so their letter case is kept.
VERBATIM_SECTIONS = ("defines", "env", "second-toolchains", "config-settings")
SECOND_TOOLCHAINS = ("hexagon",)
COUNTERS = tuple(dict.fromkeys(name for cpu in CPUS.values() for name in cpu.counters))

Artifact = Annotated[str, choice("artifact", ARTIFACTS), listed(ARTIFACTS)]
PackageFormat = Annotated[str, choice("format", PACKAGE_FORMATS), listed(PACKAGE_FORMATS)]
BuilderName = Annotated[str, choice("builder", BUILDERS), listed(BUILDERS)]
CpuName = Annotated[str, choice("CPU", CPUS), listed(CPUS)]
CounterName = Annotated[str, choice("counter", COUNTERS), listed(COUNTERS)]
BaselineName = Annotated[str, choice("baseline", BASELINES), listed(BASELINES)]
SecondToolchain = Annotated[str, choice("toolchain", SECOND_TOOLCHAINS), listed(SECOND_TOOLCHAINS)]
PlatformName = Annotated[str, choice("platform", PLATFORMS), listed(PLATFORMS)]
PythonVersion = Annotated[
    Text, matching(r"3\.\d{1,2}t?|pypy3\.\d{1,2}", "write a version such as 3.15 or 3.14t")
]
GlibcVersion = Annotated[Text, matching(r"2\.\d{1,2}", "write a version such as 2.28")]
OsVersion = Annotated[Text, matching(r"\d{1,3}(\.\d{1,2})?", "write a version such as 13.0 or 24")]
DebianPackage = Annotated[Text, matching(r"[a-z0-9][a-z0-9+.-]+", "give a Debian package's name")]
AssetName = Annotated[
    Text,
    matching(
        r"(\w|\{(name|tag|id)\})([\w.+-]|\{(name|tag|id)\}){0,150}\.(tar\.gz|zip)",
        "use letters, digits, '._+-', {name}, {tag} and {id}, and end with .tar.gz or .zip",
    ),
]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=lambda name: name.replace("_", "-"),
        defer_build=True,
    )


class Link(Section):
    text: Line = Field(description="The link's text.")
    url: LinkTarget = Field(description="An address, or a document's path in the project.")


class Disabled(Section):
    reason: Line = Field(description="Why it is not built.")
    link: Url | None = Field(default=None, description="Where that is discussed.")


def _reason_alone(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.lower() in ("false", "no", "off"):
        return None
    if value.lower() in ("", "true", "yes", "on"):
        raise ValueError("needs a reason, as in 'disabled: waiting for a test machine'")
    return {"reason": value}


MaybeDisabled = Annotated[
    Disabled | None, BeforeValidator(_reason_alone, json_schema_input_type=Disabled | str | bool)
]


def _names_alone(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list):
        return value
    if not all(isinstance(name, str) for name in names):
        raise ValueError("mixes forms; list names, or drop the dashes and write 'name: line'")
    return dict.fromkeys(names, ())


Expectations = dict[CpuName, Several[Line]]


class Dsp(Section):
    window: Size | None = Field(
        default=None,
        ge=64 << 10,
        le=3200 << 20,
        description="The room for 32-bit mappings. Default: 3000M on v73, else 3200M.",
    )
    vtcm: Size = Field(default=8 << 20, ge=2 << 10, le=64 << 20, description="The size of VTCM.")
    rpcmem_alloc2: bool = Field(
        default=True, description="Whether libcdsprpc.so has rpcmem_alloc2."
    )
    extended_map: bool = Field(
        default=False,
        description="Offer v81 a stand-in for the SDK's service that maps above 4 GiB.",
    )
    survive_faults: bool = Field(
        default=False, description="After a fault, fail each RPC instead of ending the program."
    )


class Smoke(Section):
    archive: Commands = Field(
        default=(),
        description="Commands run in the unpacked archive. The first word is a program in it. "
        "A program that nothing starts is `not-run`.",
    )
    wheel: Commands = Field(
        default=(),
        description="Commands run with the wheel installed, such as `python -m name`. "
        "Its packages are imported and its libraries loaded first, whether or not there are any.",
    )
    cpus: Annotated[
        Expectations,
        BeforeValidator(
            _names_alone,
            json_schema_input_type=Several[CpuName] | dict[CpuName, Several[Line] | None],
        ),
    ] = Field(
        default={},
        description="CPU models to run on: a list, or a mapping from each to the lines that the "
        "commands must print there. The platform's baseline always runs. "
        "Default: the platform's models.",
    )
    expect: Several[Line] = Field(default=(), description="Whole lines to be printed on every CPU.")
    facts: Several[Line] = Field(
        default=(),
        description="Names of printed lines, `name: value`, to record in the manifest and notes.",
    )
    dsp: Dsp = Field(default=Dsp(), description="Settings of the `snapdragon` models' DSP.")
    must_count: Several[CounterName] = Field(
        default=(), description="Counters that must be above zero on each CPU model that has them."
    )
    must_not_count: Several[CounterName] = Field(
        default=(), description="Counters that must stay at zero."
    )
    requires: Several[PythonRequirement] = Field(
        default=(), description="Python packages for the commands, besides the wheel's own."
    )
    extras: Several[Name] = Field(default=(), description="Extras of the wheel to install.")
    without: Several[Name] = Field(
        default=(), description="Dependencies to leave out, because the target cannot have them."
    )
    sources: Several[RelativePath] = Field(
        default=(), description="Paths in `source` to copy to where the wheel's commands run."
    )
    packages: Several[DebianPackage] = Field(
        default=(), description="Debian packages that the commands need on the target."
    )
    timeout: int = Field(
        default=300, gt=0, le=86400, description="Seconds that one command may take."
    )
    allow_not_run: bool = Field(
        default=False, description="Let a binary that nothing ran be published."
    )


class Components(Section):
    wheel: Several[Name] = Field(
        default=(), description="Install components for the wheel. Default: as pyproject.toml says."
    )
    archive: Several[Name] = Field(
        default=(),
        description="Install components for the archive. Naming them lets the wheel's compile "
        "serve the archive too. Default: a second, plain CMake build, installed whole.",
    )


class Companion(Section):
    label: Line = Field(description="The text of its link in the notes.")
    archive_name: AssetName = Field(description="Its file name.")
    files: Several[Text] = Field(
        min_length=1, description="Globs, each from an SDK's `$VARIABLE` or from `source`."
    )
    folder: RelativePath = Field(default=".", description="Where they lie in the archive.")


class LinuxPackages(Section):
    formats: Several[PackageFormat] = Field(default=(), description="Which to make: deb, rpm.")
    name: DebianPackage | None = Field(
        default=None, description="The package's name. Default: the release's, in lower case."
    )
    maintainer: Line | None = Field(default=None, description="As in `Name <address>`.")
    license: Line | None = Field(default=None, description="The rpm's licence, such as MIT.")
    deb_depends: Several[Line] = Field(default=(), description="What the deb needs besides glibc.")
    rpm_requires: Several[Line] = Field(default=(), description="What the rpm needs besides glibc.")

    def name_for(self, release: str) -> str:
        return self.name or release.lower().replace("_", "-")


class Settings(Section):
    """What a row takes from `defaults` unless it says otherwise."""

    platform: PlatformName | None = Field(default=None, description="What the row is built for.")
    artifacts: Several[Artifact] = Field(
        default=("wheel", "archive"), min_length=1, description="What the row produces."
    )
    source: RelativePath = Field(
        default=".", description="The folder to build, from the matrix's own."
    )
    version_file: Annotated[RelativePath | None, BeforeValidator(lambda text: text or None)] = (
        Field(
            default=None,
            description="A file in `source` that holds only the version. Builds see the release's "
            "version there: `0.1.0` becomes `0.1.42` for b42. Default: the project's own version.",
        )
    )
    license: Several[RelativePath] = Field(
        default=(),
        description="Licence files in `source`, for the archive and for a wheel that has none. "
        "Default: LICENSE* and COPYING* there, else next to the matrix.",
    )
    archive_name: AssetName | None = Field(
        default=None,
        description="The archive's file name. Default: `{name}-{tag}-bin-{id}.tar.gz`, with `.zip` "
        "on Windows; `{name}-{tag}-{id}.zip` on iOS.",
    )
    glibc: GlibcVersion | None = Field(
        default=None, description="The oldest glibc to run on. Default: the platform's oldest."
    )
    min_os: OsVersion | None = Field(
        default=None,
        description="The oldest system to run on, where that is not Linux: a version of macOS or "
        "iOS, or an Android API level. Default: the platform's oldest, or for a module that "
        "of its Python.",
    )
    baseline: BaselineName | None = Field(
        default=None,
        description="The oldest CPU model to run on, where that is newer than the platform's. "
        "The row's wheels then go to an index of their own.",
    )
    python: Several[PythonVersion] = Field(
        default=(),
        min_length=1,
        description="The Pythons to build wheels for and to test them in. Default: every "
        "maintained CPython that the project's requires-python admits.",
    )
    builder: BuilderName = Field(
        default="auto",
        description="`auto` cross-builds a wheel with the project's own back end, and an archive "
        "with CMake or Meson; `cmake` and `meson` choose for the archive. `cibuildwheel` builds "
        "wheels its own way. `command` runs `commands`.",
    )
    before_build: Commands = Field(
        default=(),
        description="Commands run in `source` before each build, with its compilers and Python.",
    )
    repair_wheel: Commands = Field(
        default=(),
        description="Commands run on each built `{wheel}`, before the audit. One may change it in "
        "place, or write another to `{output}`.",
    )
    config_settings: dict[Text, Several[Raw]] = Field(
        default={}, description="Settings for the wheel's back end, as `pip wheel -C` takes them."
    )
    commands: Commands = Field(
        default=(), description="For `builder: command`: they leave their files in `{output}`."
    )
    packages: Several[DebianPackage] = Field(
        default=(), description="Debian packages to build against. Needed libraries are bundled."
    )
    build_requires: Several[PythonRequirement] = Field(
        default=(),
        description="Python packages for the build, besides the project's own, or bounds on those.",
    )
    ctest: bool = Field(default=False, description="Run CTest on the baseline CPU after building.")
    companions: tuple[Companion, ...] = Field(
        default=(), description="More archives, to unpack over the row's own: an SDK's runtime."
    )
    linux_packages: LinuxPackages = Field(
        default=LinuxPackages(),
        description="deb and rpm packages of the archive. Only Linux rows with glibc have any.",
    )
    debug_symbols: bool = Field(
        default=False,
        description="Ship each build's debug symbols, as `{name}-{tag}-debug-{id}.tar.gz`. "
        "Only Linux and Android rows with `toolchain: zig` have any.",
    )
    toolchain: Text = Field(
        default="zig",
        description="`zig`, `host` for this machine's own compiler, `ndk`, or a CMake toolchain "
        "file: a path from the matrix's folder, or one that starts with an SDK's `$VARIABLE`.",
    )
    second_toolchains: dict[Variable, SecondToolchain] = Field(
        default={},
        description="Compilers for sub-builds. Each key is a define that gets the path of that "
        "compiler's CMake toolchain file.",
    )
    sdks: Several[Variable] = Field(
        default=(),
        description="Variables that must each name an SDK's folder. They are checked before "
        "anything is built, and the build sees them.",
    )
    defines: dict[Variable, Raw] = Field(
        default={},
        description="CMake variables or Meson options. One that is never read fails the row.",
    )
    env: dict[Variable, Raw] = Field(default={}, description="Environment variables for the build.")
    pass_env: Several[Variable] = Field(
        default=(), description="Variables of your own environment that the build may see."
    )
    components: Components = Field(default=Components(), description="CMake install components.")
    external_libraries: Several[Text] = Field(
        default=(),
        description="Libraries that users supply, such as a driver's. Globs are allowed.",
    )
    smoke: Smoke = Field(default=Smoke(), description="How the artifacts are run.")
    on_index: bool = Field(
        default=True, description="Whether `--index` uploads the row's wheels and sdist."
    )
    runner: Name = Field(
        default="ubuntu-24.04",
        description="Where the workflow builds the row. With cibuildwheel, the default is "
        "a Mac or a Windows PC where the platform needs one.",
    )
    native_runner: Name | None = Field(
        default=None,
        description="Where the workflow runs the row's files natively, or `none`. Default: a "
        "runner of the platform for macOS, iOS and Windows.",
    )

    @property
    def is_cross_built(self) -> bool:
        """By crossdock itself, and not by another program that it only starts."""
        return self.builder not in ("cibuildwheel", "command")


class Row(Settings):
    id: Name = Field(description="Names the row in commands, and ends its archive's name.")
    label: Line | None = Field(
        default=None, description="The row's name in the notes. Default: its id."
    )
    disabled: MaybeDisabled = Field(
        default=None, description="A reason not to build the row, alone or with a link."
    )
    note: Line | None = Field(
        default=None, description="What to know before downloading, for the page and the notes."
    )
    links: tuple[Link, ...] = Field(default=(), description="More links for the row in the notes.")


class Group(Section):
    name: Line = Field(description="The group's heading in the notes.")
    disabled: MaybeDisabled = Field(
        default=None, description="A reason not to build any of its rows, alone or with a link."
    )
    targets: tuple[Row, ...] = Field(description="The rows, in the order of the notes.")


class Ci(Section):
    crossdock: InstallSource | None = Field(
        default=None, description="Where pip gets crossdock: a path, or `crossdock @ URL`."
    )
    index: IndexAddress | None = Field(
        default=None, description="An index to publish to as well: `pypi`, `testpypi` or a URL."
    )
    simple_url: IndexAddress | None = Field(
        default=None, description="The index's pages for pip. Default: `simple/` below `index`."
    )
    jobs: int | None = Field(
        default=None,
        gt=0,
        le=MOST_JOBS,
        description="The most jobs that share the rows. Default: one for each ten minutes of work.",
    )
    pypi_rules: bool = Field(default=True, description="Hold the packages to PyPI's rules.")
    attest: bool = Field(default=True, description="Attest where the files were built.")
    pages: bool = Field(
        default=True,
        description="Deploy an index of all releases to Pages, unless another site is there.",
    )


class Matrix(Section):
    format: Annotated[
        str, matching("1", "this crossdock reads format 1"), WithJsonSchema({"const": 1})
    ] = Field(default="1", description="The version of this file's format.")
    name: Name = Field(description="The release's name, which starts each archive's name.")
    description: Line | None = Field(
        default=None, description="One line on the project. Default: the project's own."
    )
    links: tuple[Link, ...] = Field(
        default=(),
        description="Links at the top of the download page. Default: the project's own "
        "addresses, or else its README.",
    )
    main_branch: Line | None = Field(
        default=None,
        description="The branch whose builds are tagged `b<N>`. Default: `main` or `master`.",
    )
    defaults: Settings = Field(
        default=Settings(),
        description="Settings for every row. Mappings merge; lists are replaced.",
    )
    notes_template: RelativePath | None = Field(
        default=None, description="A Jinja template for the notes, from the matrix's folder."
    )
    ci: Ci = Field(default=Ci(), description="Settings of the generated workflow.")
    groups: tuple[Group, ...] = Field(description="The groups of rows, in the order of the notes.")
