"""Rust wheels from maturin and setuptools-rust. No test needs a crate registry."""

import json
import shutil
import zipfile

import pytest
from tests.support.projects import Project

from crossdock.fetch import rust
from crossdock.hardware.architectures import ARCHES
from crossdock.source.project import Project as Package
from crossdock.support import files
from crossdock.support.errors import InputError, ToolError

ARM64, X64 = ARCHES["arm64"], ARCHES["x64"]
WITH_SETUPTOOLS = """\
[build-system]
requires = ["setuptools", "setuptools-rust"]
build-backend = "setuptools.build_meta"

[project]
name = "rusty"
version = "1.2.0"

[tool.setuptools]
packages = []

[[tool.setuptools-rust.ext-modules]]
target = "rusty"
binding = "NoBinding"
optional = true
"""
NOSY_BUILD_SCRIPT = """\
fn main() {
    let home = std::path::PathBuf::from(env!("CARGO_HOME"));
    let mut seen: Vec<_> = std::env::vars().map(|(_, value)| value).collect();
    for name in ["config.toml", "credentials.toml"] {
        seen.extend(std::fs::read_to_string(home.join(name)));
    }
    assert!(!seen.concat().contains("hunter2"));
}
"""


@pytest.fixture
def rusty(tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")
    return Project.create(tmp_path / "rusty", "rusty")


def test_maturin_makes_an_sdist_and_the_same_wheel_in_any_folder(rusty):
    # Cargo hashes the whole path of a crate that lies outside the workspace.
    (rusty.root / "crate").mkdir()
    for name in ("Cargo.toml", "src"):
        (rusty.root / name).move_into(rusty.root / "crate")
    rusty.replace("crate/Cargo.toml", 'path = "pyo3-ffi"', 'path = "../pyo3-ffi"')
    setting = '[tool.maturin]\nmanifest-path = "crate/Cargo.toml"\n\n[project]'
    rusty.replace("pyproject.toml", "[project]", setting)
    rusty.commit()
    rusty.crossdock("release")
    rows = rusty.manifest("b2")["targets"]
    assert rows["arm64"]["files"][0]["name"] == "rusty-1.2.0-cp313-cp313-manylinux_2_17_aarch64.whl"
    assert rows["sdist"]["files"][0]["name"] == "rusty-1.2.0.tar.gz"
    for row in rows.values():
        assert row["checks"][0]["loaded"] == ["rusty/rusty.cpython-313-aarch64-linux-gnu.so"]
    assert rows["arm64"]["tools"]["rustc"].startswith("1.")
    rusty.crossdock("verify", "--rebuild", "dist/b2")


def test_setuptools_rust_gets_the_users_crates_and_nothing_else_of_theirs(rusty, tmp_path):
    home = tmp_path / ".cargo"
    crate = files.fresh_folder(home / "mirror") / "pyo3-ffi"
    (rusty.root / "pyo3-ffi").move(crate)
    (crate / ".cargo-checksum.json").write_text(json.dumps({"files": {}, "package": "0" * 64}))
    (home / "credentials.toml").write_text('[registry]\ntoken = "hunter2"\n')
    (home / "config.toml").write_text(
        'registries.ours = {index = "sparse+http://127.0.0.1:9/", token = "hunter2"}\n'
        'source.ours = {registry = "sparse+http://127.0.0.1:9/", replace-with = "mirror"}\n'
        f'source.mirror.directory = "{crate.parent}"\n'
        'build.rustc-wrapper = "a-missing-program"\n'
    )
    rusty.replace("Cargo.toml", 'path = "pyo3-ffi"', 'version = "0.27", registry = "ours"')
    rusty.write("pyproject.toml", WITH_SETUPTOOLS)
    rusty.write("build.rs", NOSY_BUILD_SCRIPT)
    # The project's own flags count, but for one that names this machine's CPU.
    flags = ["-Ctarget-cpu=native", "--cfg=configured"]
    rusty.write(".cargo/config.toml", f"build.rustflags = {json.dumps(flags)}\n")
    rusty.replace("src/lib.rs", "#[no_mangle]", "#[cfg(configured)]\n#[no_mangle]")
    rusty.commit()
    # As in a user's home, the cache lies below the folder that has .cargo/.
    cache = files.fresh_folder(tmp_path / "cache")
    (cache / "tools").symlink_to(rust.store.tools())
    env = {
        "CARGO_HOME": str(home),
        "CROSSDOCK_CACHE": str(cache),
        "CARGO_REGISTRY_TOKEN": "hunter2",
    }
    rusty.crossdock("release", "--only", "arm64", env=env)
    [wheel] = rusty.root.glob("dist/b2/*.whl")
    assert "rusty.cpython-313-aarch64-linux-gnu.so" in zipfile.ZipFile(wheel).namelist()
    [log] = cache.glob("work/*/logs/arm64.log")
    assert "not a recognized processor" not in log.read_text()

    shutil.rmtree(crate)
    output = rusty.crossdock("release", "--only", "arm64", env=env, expect=1)
    assert "cannot get the project's crates" in output
    assert "pyo3-ffi" in output


@pytest.mark.parametrize(
    ("row", "cure"),
    [
        ("{id: a, platform: any}", "name a platform such as linux-x64"),
        ("{id: a, platform: windows-x64}", "Rust is not cross-built for windows-x64"),
        ("{id: a, platform: linux-arm64, toolchain: LICENSE}", "use 'toolchain: zig'"),
    ],
)
def test_plan_refuses_what_cargo_cannot_build(rusty, row, cure):
    rusty.set_rows(row)
    assert cure in rusty.crossdock("plan", expect=2)


@pytest.mark.parametrize(
    ("manifest", "api"),
    [
        ("", "py3"),
        ('[dependencies]\npyo3 = "0.28"', ""),
        ('[dependencies]\npyo3 = {version = "0.28", features = ["abi3-py312"]}', "cp312"),
    ],
)
def test_the_crate_gives_a_maturin_wheel_its_name_and_tags(tmp_path, manifest, api):
    (tmp_path / "pyproject.toml").write_text('[build-system]\nbuild-backend = "maturin"')
    (tmp_path / "Cargo.toml").write_text(f'[package]\nname = "a-b"\n{manifest}')
    package = Package.read(tmp_path)
    assert (package.name, package.python_api) == ("a_b", api)


@pytest.fixture
def rustup(tmp_path, monkeypatch):
    """A proxy that, like rustup's, finds its toolchain only by the user's HOME."""
    sysroot = tmp_path / "toolchain"
    for name in ("bin/rustc", "bin/cargo", f"lib/rustlib/{ARM64.rust}/lib/libstd-0.rlib"):
        files.write_script(sysroot / name, "")
    answer = 'case $1 in --version) echo rustc 1.90.0 ;; *) echo "$HOME/toolchain" ;; esac'
    files.write_script(tmp_path / "bin/rustc", answer)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path / "cache"))

    def lacking(what, subdir, spec, folder):
        raise ToolError(f"there is no {spec}")

    monkeypatch.setattr(rust.conda, "extract_alone", lacking)
    return sysroot


def test_the_users_own_rust_comes_first(rustup, tmp_path):
    found = rust.for_target(ARM64.rust, X64, tmp_path, tmp_path)
    assert (found.rustc, found.cargo) == (rustup / "bin/rustc", rustup / "bin/cargo")


def test_a_missing_standard_library_names_its_cure(rustup, tmp_path):
    with pytest.raises(ToolError, match="`rustup target add s390x-unknown-linux-gnu`"):
        rust.for_target(ARCHES["s390x"].rust, X64, tmp_path, tmp_path)


def test_a_pinned_version_is_the_only_one_taken(rustup, tmp_path):
    (pin := tmp_path / "rust-toolchain.toml").write_text('[toolchain]\nchannel = "1.90"')
    assert rust.for_target(ARM64.rust, X64, tmp_path / "bin", tmp_path).version == "1.90.0"
    pin.write_text('[toolchain]\nchannel = "1.9"')
    with pytest.raises(ToolError, match=r"(?s)--toolchain 1\.9 .*-gnu 1\.9\.\*"):
        rust.for_target(ARM64.rust, X64, tmp_path / "bin", tmp_path)
    pin.write_text("channel = 1.90")
    with pytest.raises(InputError, match=r"under \[toolchain\]"):
        rust.for_target(ARM64.rust, X64, tmp_path, tmp_path)
