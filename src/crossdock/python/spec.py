"""Each Python is one row: what it is called, and who packages an interpreter."""

from dataclasses import dataclass, field

from crossdock.fetch.debian import OLDSTABLE, STABLE, TESTING

_PYPY_ABI = "pp80"  # that of the PyPy which cibuildwheel builds with
_COMMON = ("linux-64", "linux-aarch64", "win-64")


@dataclass(frozen=True, order=True)
class PythonSpec:
    minor: int
    threading: str = ""  # `t` for a free-threaded one
    implementation: str = "cpython"
    debian: str = field(default="", compare=False)  # the suite that has it
    conda: tuple[str, ...] = field(default=(), compare=False)  # conda-forge's folders that have it
    source: str = field(default="", compare=False)  # the suite of Debian's that has its source
    is_maintained: bool = field(default=True, compare=False)

    def __str__(self) -> str:
        return f"{'pypy' * self.is_pypy}{self.version}{self.threading}"

    @property
    def is_pypy(self) -> bool:
        return self.implementation == "pypy"

    @property
    def tag(self) -> str:
        """A wheel's Python tag."""
        return f"{'pp' if self.is_pypy else 'cp'}3{self.minor}"

    @property
    def version(self) -> str:
        return f"3.{self.minor}"

    @property
    def abi(self) -> str:
        return f"pypy3{self.minor}_{_PYPY_ABI}" if self.is_pypy else self.tag + self.threading

    @property
    def conda_spec(self) -> str:
        return f"python {self.version}.* *_{self.abi if self.minor >= 13 else 'cpython'}"

    @property
    def with_gil(self) -> PythonSpec:
        return PythonSpec.named(self.version)

    @staticmethod
    def named(name: str) -> PythonSpec:
        """From `3.15`, `3.15t` or `pypy3.11`. One that is not in the table has no packager."""
        if name.startswith("pypy"):
            return PythonSpec(int(name.partition(".")[2]), implementation="pypy")
        number = name.removesuffix("t")
        return PYTHONS.get(name) or PythonSpec(int(number[2:]), name[len(number) :])


PYTHONS = frozendict(
    (str(python), python)
    for python in (
        PythonSpec(10, conda=_COMMON, is_maintained=False),
        PythonSpec(11, debian=OLDSTABLE, conda=_COMMON, source=OLDSTABLE),
        PythonSpec(12, conda=_COMMON),
        PythonSpec(13, debian=STABLE, conda=_COMMON, source=STABLE),
        PythonSpec(14, debian=TESTING, conda=_COMMON, source=TESTING),
        PythonSpec(14, "t", conda=_COMMON, source=TESTING),
        PythonSpec(15, debian=TESTING, source=TESTING),
        PythonSpec(15, "t", source=TESTING),
    )
)
DEFAULT = PYTHONS["3.13"]
# Only cibuildwheel builds for these.
PYPYS = frozendict((name, PythonSpec.named(name)) for name in ("pypy3.11", "pypy3.12"))
