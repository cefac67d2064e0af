"""The formula runs in Ruby on a model of Homebrew. The Scoop manifest is only read."""

import json
import zipfile
from pathlib import Path

import pytest
from tests.support.installers import AWKWARD, Row, release, windows
from tests.support.projects import shell

from crossdock.fetch import conda
from crossdock.render.installers.homebrew import class_name
from crossdock.support import files


@pytest.mark.slow
def test_the_formula_installs_the_plainest_row_for_each_machine(tmp_path):
    folder = release(
        tmp_path,
        Row("v3", fields={"baseline": "haswell"}),
        Row("alpine", "musl-x64"),
        Row("x64", programs=("tool", "it's #{more}")),
        Row("cuda", "linux-arm64", "2.39", companion="lib/libcudart.so"),
        Row("mac", "macos-universal", "13.3"),
    )
    ruby = conda.unpacked("Ruby", "linux-64", ["ruby"])
    [library] = ruby.glob("lib/ruby/[0-9]*")
    env = {"RUBYLIB": f"{library}:{library}/x86_64-linux", "LC_ALL": "C.UTF-8"}

    def brew(*machine, expect=0):
        prefix = files.fresh_folder(tmp_path / "cellar")
        model = (ruby / "bin/ruby", Path(__file__).with_name("homebrew.rb"), folder / "demo.rb")
        return shell(*model, *machine, prefix, env=env, expect=expect)

    for machine, row in {
        ("linux", "intel", "2.17"): "x64",
        ("macos", "arm", "13.3"): "mac",
        ("macos", "intel", "15"): "mac",
        ("linux", "arm", "2.39"): "cuda",
    }.items():
        assert brew(*machine) == f"desc: {AWKWARD}\nversion: 1\n"
        assert shell(tmp_path / "cellar/bin/tool") == f"b1 {row}\n"
    assert (tmp_path / "cellar/libexec/lib/libcudart.so").is_file()
    assert "demo needs glibc 2.39" in brew("linux", "arm", "2.36", expect=1)
    assert "demo needs macOS 13.3" in brew("macos", "arm", "13.2", expect=1)


def test_the_formula_has_the_class_that_homebrew_looks_for():
    names = ("llama.cpp", "my-Tool_2", "7zip", "odd-")
    assert [*map(class_name, names)] == ["LlamaCpp", "MyTool2", None, None]


def test_the_scoop_manifest_names_true_files_hashes_and_programs(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/demo")
    cuda = {"companion": "cudart.dll", "programs": ("tool.exe",)}
    rows = (windows("cuda", **cuda), windows("x64"), windows("arm", "arm64", **cuda))
    folder = release(tmp_path, *rows, tag="v1.2.3")
    app = json.loads((folder / "demo.json").read_text())
    assert (app["version"], app["description"]) == ("1.2.3", AWKWARD)
    assert app["homepage"] == "http://127.0.0.1:9/acme/demo"
    expected = {"64bit": ["demo-v1.2.3-x64"], "arm64": ["demo-v1.2.3-arm", "runtime-v1.2.3-arm"]}
    assert app["architecture"].keys() == expected.keys()
    for arch, entry in app["architecture"].items():
        paths = [folder / f"{stem}.zip" for stem in expected[arch]]
        assert entry["url"] == [
            f"{app['homepage']}/releases/download/v1.2.3/{p.name}" for p in paths
        ]
        assert entry["hash"] == [*map(files.sha256, paths)]
        with zipfile.ZipFile(paths[0]) as packed:
            assert entry["bin"][0].replace("\\", "/") in packed.namelist()
