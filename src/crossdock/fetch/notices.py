"""The licence texts of libraries that a toolchain puts into other people's artifacts."""

import json
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

COMMON_TEXTS = "base-files"  # the package whose texts Debian's copyright files refer to
_FOLDER = "notices"
_OWNERS = "owners.json"
_LIBRARY = re.compile(r"/([^/\s]+\.so(?:\.[^/\s]+)?)$", re.MULTILINE)


@dataclass(frozen=True)
class Notices:
    """Each path is a folder named after a package, with its `copyright` file."""

    # Headers and static libraries leave no trace in a binary to look for.
    always: tuple[Path, ...] = ()
    of_library: Mapping[str, Path] = field(default_factory=dict)

    @classmethod
    def in_root(cls, root: Path, named: Iterable[str]) -> Self:
        folder = root / _FOLDER
        owners = json.loads((folder / _OWNERS).read_text())
        always = tuple(folder / name for name in sorted(named) if (folder / name).is_dir())
        return cls(always, {library: folder / package for library, package in owners.items()})

    def __or__(self, other: Notices) -> Notices:
        return Notices((*self.always, *other.always), {**self.of_library, **other.of_library})

    def copy(self, libraries: Iterable[str], destination: Path) -> None:
        """Copy those that an artifact with these bundled libraries must carry."""
        owed = sorted({self.of_library[name] for name in libraries if name in self.of_library})
        owed = list(filter(Path.is_dir, owed))  # else the build never linked ours
        # Packages made from one source have one text.
        by_text = {(path / "copyright").read_bytes(): path for path in (*self.always, *owed)}
        for folder in by_text.values():
            (destination / folder.name).mkdir(parents=True, exist_ok=True)
            for text in folder.iterdir():
                shutil.copyfile(text, destination / folder.name / text.name)


def gather(root: Path, contents: Mapping[str, Iterable[str]]) -> None:
    """Keep each Debian package's texts in `root`, and note which libraries are its."""
    owners: dict[str, str] = {}
    for package, paths in sorted(contents.items()):
        if not (own := root / "usr/share/doc" / package / "copyright").is_file():
            continue
        (folder := root / _FOLDER / package).mkdir(parents=True)
        shutil.copyfile(own, folder / own.name)
        for name in re.findall(r"common-licenses/([\w.+-]*\w)", own.read_text(errors="replace")):
            if (common := root / "usr/share/common-licenses" / name).is_file():
                shutil.copyfile(common, folder / name)
        owners |= dict.fromkeys(_LIBRARY.findall("\n".join(paths)), package)
    (root / _FOLDER / _OWNERS).write_text(json.dumps(owners))
