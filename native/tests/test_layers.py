"""Only backend/registry.c and a back end's own folder know that it exists."""

import re

import pytest
from building import SOURCE

# The folders that each may include from, besides itself.
MAY_INCLUDE = {
    "core": {"os"},
    "os": {"core"},
    "backend": {"core", "os"},
    "api": {"backend", "core", "os"},
    "ops": {"backend", "core", "os"},
    "tools": {"backend", "core", "ops", "os"},
}
NAMES = re.compile(
    r"(?<![a-z])(hex|hvx|dsp|spacemit|ime\d?\b|ime\d?_|avx|vnni|neon|dotprod|i8mm|rvv|eq_have_)",
    re.IGNORECASE,
)


def sources(folder):
    files = [f for f in (SOURCE / "src" / folder).rglob("*.[ch]") if f.name != "registry.c"]
    assert files
    return {file.name: file.read_text() for file in files}


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_it_includes_no_back_end(folder):
    for name, text in sources(folder).items():
        included = set(re.findall(r'#\s*include\s*["<]([^/">]+)/', text)) - {"sys"}
        assert included <= {folder, *MAY_INCLUDE[folder]}, name


# os/ names the instruction sets that it detects.
@pytest.mark.parametrize("folder", sorted(MAY_INCLUDE.keys() - {"os"}))
def test_it_names_no_back_end(folder):
    named = {name: NAMES.findall(name + "\n" + text) for name, text in sources(folder).items()}
    assert {name: words for name, words in named.items() if words} == {}
