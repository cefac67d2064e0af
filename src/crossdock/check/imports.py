"""What there is to import in an installed wheel, and which missing packages excuse a failure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import Distribution
from pathlib import Path, PurePosixPath

from packaging.requirements import Requirement

from crossdock.check.loading import Step, instruction_set_in
from crossdock.formats.binary import Binary
from crossdock.matrix.model import Smoke

_MODULE = re.compile(r"\.(cpython-[\w-]+\.so|abi3[\w-]*\.so|pyd)$")
# No user installs the other extras, so they excuse no command.
_FOR_USERS = re.compile(r'extra == "(?!dev|test|doc|lint|typ|bench|cov|ci")')
_SCRIPTS = ("console_scripts", "gui_scripts")


class Imports:
    def __init__(self, installed: Distribution, smoke: Smoke) -> None:
        self._installed = installed
        paths = (PurePosixPath(path) for path in installed.files or ())
        self._sources = [p for p in paths if p.suffix == ".py" and _is_importable(p)]
        own = {path.parts[0].partition(".")[0] for path in installed.files or ()}
        self._any_missing = rf"No module named '(?!({'|'.join(map(re.escape, own))})['.])"
        # Nothing says which modules a package has until it is installed.
        self._left_out = self._any_missing if smoke.without else ""
        requirements = map(Requirement, installed.requires or ())
        extras = [(r.name, str(r.marker)) for r in requirements if "extra" in str(r.marker)]
        self._optional = self._left_out or _missing_one_of(name for name, _ in extras)
        for_users = (name for name, marker in extras if _FOR_USERS.search(marker))
        self._optional_to_users = self._left_out or _missing_one_of(for_users)

    def of_every_user(self) -> list[Step]:
        """The top-level packages and the commands, which need only the declared dependencies."""
        packages = (Step(name, name, excuse=self._left_out) for name in self._top_level())
        return [*packages, *self._entry_points()]

    def of_binaries(self, binaries: Mapping[str, Binary], site: Path) -> Iterator[Step]:
        """Modules come first, since a package may load the libraries that others need."""
        libraries = []
        for name, binary in binaries.items():
            is_module = binary.is_python_module or (binary.python_symbols and _MODULE.search(name))
            if is_module and binary.path.is_relative_to(site):
                parts = [part.partition(".")[0] for part in binary.path.relative_to(site).parts]
                dotted = ".".join(parts).removesuffix(".__init__")
                # A package that chooses among modules for several CPUs has to load on all.
                if (named := instruction_set_in(dotted)) and (
                    package := dotted[: named.start()].rpartition(".")[0]
                ):
                    yield Step(package, package, excuse=self._optional)
                yield Step(name, dotted, str(binary.path), self._optional)
            else:
                libraries.append(Step(name, path=str(binary.path)))
        yield from libraries

    def _top_level(self) -> list[str]:
        packages = {path.parent for path in self._sources if path.stem == "__init__"}
        project = self._installed.name.lower().replace("-", "_")
        found = set()
        for path in self._sources:
            if outer := [folder for folder in path.parents if folder in packages]:
                found.add(outer[-1])
            # A folder with no __init__.py is a namespace if it is named as the project; else data.
            elif path.stem != "__main__" and (
                len(path.parts) == 1 or (len(path.parts) == 2 and path.parts[0].lower() in project)
            ):
                found.add(path.with_suffix(""))
        return sorted(".".join(path.parts) for path in found if path.parts)

    def _entry_points(self) -> Iterator[Step]:
        for entry in self._installed.entry_points:
            # A plugin may import the program that it extends, which it need not depend on.
            excuse = self._optional_to_users if entry.group in _SCRIPTS else self._any_missing
            target = re.sub(r"\s|\[.*", "", entry.value)
            yield Step(f"the entry point {entry.name}", target, excuse=excuse)


def _is_importable(path: PurePosixPath) -> bool:
    return all(part.isidentifier() for part in path.with_suffix("").parts)


def _missing_one_of(packages: Iterable[str]) -> str:
    names = {re.sub(r"[-.]", "_", name.lower()) for name in packages}
    names |= {re.sub("^(python_|py)", "", name) for name in names}
    names |= {name.partition("_")[0] for name in names}
    return rf"No module named '({'|'.join(sorted(names))})['.]" if names else ""
