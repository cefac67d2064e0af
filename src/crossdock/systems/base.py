"""What the rest of crossdock may ask of a system."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import ClassVar, Self

from crossdock.hardware.architectures import Arch
from crossdock.hardware.cpus import HOST, Cpu
from crossdock.systems.identity import Identity
from crossdock.systems.wording import Wording
lazy from crossdock.formats import wheel
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains.toolchain import Toolchain


@dataclass(frozen=True, kw_only=True)
class System:
    """An operating system on one architecture, which the matrix calls a platform.

    Each system is a subclass. This class itself is `any`: source and pure Python.
    """

    name: str
    arch: Arch
    processor: str = ""  # the system's own word for the architecture
    machine: str = ""  # as an audited binary reports it
    oldest: str = ""  # the lowest floor that a row may claim
    default_cpus: tuple[str, ...] = (HOST.name,)  # the first is the baseline
    conda: str = ""  # conda-forge's folder of its Pythons
    image_floor: str = ""  # that of cibuildwheel's container image, if it has one
    native_runner: str = ""  # GitHub's, where Linux cannot run all that is built for it
    hosts: tuple[str, ...] = ()  # other platforms, whose machines run its files natively

    # A row chooses these.
    floor: str = ""  # the oldest version of the system that the artifacts claim
    baseline: Cpu | None = None  # the oldest CPU, where that is newer than the architecture's
    packages: tuple[str, ...] = ()  # Debian's, to build against
    external: tuple[str, ...] = ()  # globs of the libraries that users supply
    is_for_modules: bool = False  # what is being compiled will share a process with Python

    os_name: ClassVar[str] = ""  # as Python's platform.system() gives it
    wording: ClassVar[Wording] = Wording()
    is_portable: ClassVar[bool] = True  # its files hold no machine code
    can_build: ClassVar[bool] = False  # crossdock builds on it, and not only runs checks
    is_elf: ClassVar[bool] = False  # its binaries are, so they get debug symbols and backtraces
    floor_setting: ClassVar[str] = "min-os"  # empty where a row has no choice
    floor_name: ClassVar[str] = "version"  # what the floor is a version of
    floor_variable: ClassVar[str] = ""  # from which the vendor's tools read the floor
    sdk: ClassVar[str] = ""  # the variable that names the vendor's SDK
    archive_name: ClassVar[str] = "{name}-{tag}-bin-{id}.tar.gz"
    rpaths: ClassVar[tuple[str, ...]] = ()  # lead from bin/ and lib/ to an archive's libraries
    runners: ClassVar[tuple[str, ...]] = ()  # those that can start its programs elsewhere
    is_always_run_natively: ClassVar[bool] = False  # whichever CPUs the row names
    uses_debian: ClassVar[bool] = False  # its programs run among Debian's libraries and Python
    takes_packages: ClassVar[bool] = False  # a row can build against libraries of Debian's
    also_takes: ClassVar[tuple[str, ...]] = ()  # the few that it gets even so; it ignores the rest
    compiles_python: ClassVar[bool] = False  # nobody packages one, so its source is built here
    builds_modules: ClassVar[bool] = False  # extension modules can be cross-built for it
    has_toolchain: ClassVar[bool] = True  # without one, only another builder makes its files
    cibuildwheel_host: ClassVar[str] = "Linux"  # the system on which that builds its wheels
    oldest_python: ClassVar[int] = 0  # the minor version of the first CPython that supports it
    path_separator: ClassVar[str] = ":"  # in PYTHONPATH
    module_link_flags: ClassVar[str] = "-shared -s"
    installers: ClassVar[tuple[str, ...]] = ()  # those that can install its programs
    package_formats: ClassVar[tuple[str, ...]] = ()  # those that its distributions install
    family: ClassVar[str] = ""  # what they call the operating system
    libc: ClassVar[str] = ""  # where the family has several
    runs_scripts: ClassVar[bool] = True  # a file that starts with #! is a command
    markers: ClassVar[Mapping[str, str]] = frozendict()  # PEP 508's, where they are not Linux's

    @property
    def models(self) -> list[Cpu]:
        return [cpu for cpu in self.arch.models if cpu.runner in self.runners]

    @property
    def arches(self) -> tuple[Arch, ...]:
        """Those that a file has code for."""
        return tuple(dict.fromkeys(part.arch for part in self.parts))

    @property
    def wheel_tag(self) -> str:
        return "any"

    @property
    def wheel_variants(self) -> tuple[Self, ...]:
        """Each gets a wheel of its own for a Python."""
        return (self,)

    def shipped_tag(self, built: str) -> str:
        """For a wheel to which its builder gave the platform tag `built`."""
        return self.wheel_tag

    @property
    def module_triplet(self) -> str:
        """What follows the Python's version in an extension module's name, if that is known."""
        return ""

    def module_suffixes(self, abi: str) -> tuple[str, ...]:
        """How a module's name ends in a wheel with this ABI tag. The first is the usual."""
        if abi.startswith("abi3"):
            return (f".{abi}.so", ".so")
        own = f".cpython-{abi.removeprefix('cp')}-{self.module_triplet}.so"
        return (own, ".abi3t.so" if abi.endswith("t") else ".abi3.so", ".so")

    @property
    def python_platform(self) -> str:
        """As sysconfig.get_platform() gives it."""
        return f"linux-{self.processor}"

    @property
    def identity(self) -> Identity | None:
        """What a `setup.py` finds when it asks for the system. None where that is Linux."""
        return None

    @property
    def python_macros(self) -> Mapping[str, int | None]:
        """Those of pyconfig.h that may differ from x86-64 Linux's. None is undefined."""
        arch, is_big = self.arch, self.arch.byte_order == "big"
        words = ("LONG", "VOID_P", "SIZE_T", "UINTPTR_T", "PTHREAD_T", "TIME_T")
        truths = {
            "WORDS_BIGENDIAN": is_big,
            "DOUBLE_IS_BIG_ENDIAN_IEEE754": is_big,
            "DOUBLE_IS_LITTLE_ENDIAN_IEEE754": not is_big,
            "HAVE_LARGEFILE_SUPPORT": arch.bits == 32,
            **dict.fromkeys(("HAVE_GCC_UINT128_T", "HAVE___UINT128_T"), arch.bits == 64),
            "HAVE_GCC_ASM_FOR_X64": arch.name == "x64",
            "HAVE_GCC_ASM_FOR_X87": arch.name in ("x64", "x86"),
            "X87_DOUBLE_ROUNDING": arch.name == "x86",
            "HAVE_USABLE_WCHAR_T": arch.name in ("arm64", "armv7"),
            "PY_HAVE_PERF_TRAMPOLINE": arch.name in ("x64", "arm64"),
        }
        return {
            **{f"SIZEOF_{name}": arch.bits // 8 for name in words},
            **dict.fromkeys(("ALIGNOF_LONG", "ALIGNOF_SIZE_T"), arch.bits // 8),
            "SIZEOF_WCHAR_T": 4,
            "SIZEOF_LONG_DOUBLE": arch.long_double,
            "ALIGNOF_MAX_ALIGN_T": arch.max_align,
            **{name: 1 if is_true else None for name, is_true in truths.items()},
        }

    def python_variables(self, abi: str) -> Mapping[str, object]:
        """Those of sysconfig that differ from Linux's."""
        return {}

    def python_dlls(self, abi: str) -> tuple[str, ...]:
        """Those that a module with this ABI tag may import. The first is the usual."""
        return ()

    def completed_pyconfig(self, text: str, abi: str) -> str:
        """The pyconfig.h that comes with such a DLL, made fit for our compiler."""
        return text

    def write_python_compilers(self, folder: Path, tools: Mapping[str, str]) -> Mapping[str, str]:
        """Commands in place of the compiler that built its Python. Gives their variables."""
        return {}

    @property
    def rust_target(self) -> str:
        """Empty where Rust is not cross-built for it."""
        return ""

    @property
    def runtimes(self) -> tuple[str, ...]:
        """What our toolchain gives every link."""
        return ()

    @property
    def hosted_runners(self) -> tuple[str, ...]:
        """The runners that work on a machine of this system."""
        return ()

    @property
    def default_floor(self) -> str:
        return self.oldest

    @property
    def parts(self) -> tuple[Self, ...]:
        """What a file is compiled for. `assemble` joins the results."""
        return (self,)

    def for_python(self, minor: int, is_claimed: bool, uses_rust: bool) -> Self:
        """With the floor of a module for this Python. The row's own is `is_claimed`."""
        return self

    def runs_on(self, host: System) -> bool:
        return host.name in (self.name, *self.hosts)

    def hosts_cibuildwheel_for(self, target: System) -> bool:
        return self.os_name == target.cibuildwheel_host

    def is_external(self, library: str) -> bool:
        return any(fnmatchcase(library, glob) for glob in self.external)

    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        """Why a row with these settings can never be built: each setting, and what to do."""
        if toolchain == "ndk":
            yield "toolchain", f"the NDK builds for Android, not for {self.name}"

    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        """Write our own compiler's commands into the empty `folder`, for a build in `tree`."""
        return Toolchain()

    def advice(self, output: str) -> str | None:
        """What to do about a build with our compiler that failed with this output."""
        return None

    def python_toolchain(self, folder: Path, tree: Path) -> Toolchain:
        """As `toolchain`, with the libraries for CPython, where it `compiles_python`."""
        raise NotImplementedError

    def library_root(self) -> Path:
        """What its programs run among, where it `compiles_python`."""
        raise NotImplementedError

    def assemble(self, installed: Mapping[Self, Path], name: str) -> Path:
        """A file's contents, from what each of the `parts` installed."""
        return installed[self]

    def repair_archive(self, tree: Path, toolchain: Toolchain) -> None:
        """Add the libraries that the binaries in `tree` need and that users lack."""

    def repair_wheel(self, path: Path, scratch: Path, toolchain: Toolchain) -> Path:
        """Unpack a wheel, such that each of its binaries finds the libraries that it needs."""
        return wheel.unpack(path, scratch)

    def has_code(self, tree: Path, binaries: Sequence[Binary]) -> bool:
        return bool(binaries)

    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        """Why a binary of the unpacked artifact `tree` would not load on every such system."""
        yield "is machine code, but the row's platform is 'any'"

    def variables(self, path: str, home: Path) -> dict[str, str]:
        """What a program needs in its environment to start on a machine of this system."""
        return {"PATH": path, "HOME": str(home), "TMPDIR": str(home)}
