# /// script
# requires-python = ">=3.15"
# dependencies = [
#     "abi3info>=2026.9.25",
#     "auditwheel>=6.8,<7",
#     "build>=1.6",
#     "cibuildwheel>=4.4,<5",
#     "cmake==4.5.2",
#     "delvewheel>=1.13.2,<2; sys_platform == 'linux'",
#     "filelock>=4.7",
#     "github3.py>=4.0.1,<5; platform_machine != 'ARM64' and (sys_platform != 'darwin' or platform_machine != 'x86_64')",
#     "jinja2>=3.1.6",
#     "lief>=1.0,<2",
#     "ninja==1.13.2",
#     "nox>=2026.12.24",
#     "packageurl-python>=0.17.6; sys_platform == 'linux'",
#     "packaging>=26.4",
#     "patchelf==0.19.3.0; sys_platform == 'linux'",
#     "platformdirs>=4.16",
#     "py-rattler>=0.30,<0.31; sys_platform == 'linux'",
#     "pydantic>=2.14,<3",
#     "pyelftools>=0.33",
#     "pysequoia>=0.1.37,<0.2; sys_platform == 'linux'",
#     "python-debian>=1.1.1; sys_platform == 'linux'",
#     "pyyaml>=6.0",
#     "readme-renderer>=46.0; platform_machine != 'ARM64' and (sys_platform != 'darwin' or platform_machine != 'x86_64')",
#     "requests>=2.34",
#     "rich>=15.0",
#     "tenacity>=9.2",
#     "twine>=7.0,<8; platform_machine != 'ARM64' and (sys_platform != 'darwin' or platform_machine != 'x86_64')",
#     "typer>=0.37",
#     "uv>=0.14",
#     "ziglang==0.17.1",
# ]
# ///
"""The release sessions come from matrix.yaml. `nox -l` lists everything."""

import argparse
import platform
import shutil
import sys
from pathlib import Path

import nox

sys.path.insert(0, str(Path(__file__).parent / "src"))

from crossdock import sessions

nox.options.default_venv_backend = "uv"
nox.options.reuse_venv = "yes"
nox.options.error_on_external_run = True

sessions.register("matrix.yaml")

_C_SUFFIXES = (".c", ".h", ".cpp", ".cu")
_EXAMPLE_NEEDS = "--requirement=examples/llama/requirements.txt"


def _install(session: nox.Session, *groups: str) -> None:
    project = nox.project.load_toml("pyproject.toml")
    session.install("--editable", ".", *nox.project.dependency_groups(project, *groups))


@nox.session
def lint(session: nox.Session) -> None:
    """Check format, style, types and the direction of imports."""
    _install(session, "lint", "test", "bench")
    session.install(_EXAMPLE_NEEDS)
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")
    folders = ("native", "src", "tests", "examples", "benchmarks")
    sources = [path for folder in folders for path in Path(folder).rglob("*")]
    ours = [path for path in sources if path.suffix in _C_SUFFIXES]
    ours = [path for path in ours if not path.is_relative_to("native/build")]
    session.run("clang-format", "--dry-run", "--Werror", *ours, log=False)


@nox.session
def tests(session: nox.Session) -> None:
    """Run all but the slow tests. Arguments after `--` go to pytest."""
    _install(session, "test")
    names_tests = any(Path(word.partition("::")[0]).exists() for word in session.posargs)
    # Each package has its own pytest settings, so each needs its own run.
    for suite in [[]] if names_tests else [["native/tests"], ["tests"]]:
        session.run("pytest", "--numprocesses=auto", "--dist=loadfile", *suite, *session.posargs)


@nox.session(default=False)
def slow(session: nox.Session) -> None:
    """Run the tests that `tests` leaves out for time: rare targets and long builds."""
    _install(session, "test")
    session.run("pytest", "--numprocesses=auto", "--dist=loadfile", "-m", "slow", *session.posargs)


@nox.session(default=False)
def containers(session: nox.Session) -> None:
    """Test the cibuildwheel builder. It needs podman and runc."""
    _install(session, "test")
    session.run("pytest", "-m", "containers", "tests/integration/build/test_cibuildwheel.py")


@nox.session(default=False)
def counts(session: nox.Session) -> None:
    """Count the instructions of a matmul against ggml's, on SpacemiT and Arm. Slow."""
    _install(session, "bench")
    session.install("--reinstall-package=edgequant", "./native")
    session.run("python", "-m", "benchmarks.counts", *session.posargs)


@nox.session(default=False)
def spacemit(session: nox.Session) -> None:
    """Compare logits on each RISC-V CPU model, and run llama.cpp's IME1 kernels. Slow."""
    _install(session, "bench")
    requirements = "--requirement=examples/llama/requirements.txt"
    session.install("--reinstall-package=edgequant", "./native[gguf]", requirements)
    session.run("python", "-m", "benchmarks.spacemit", *session.posargs)


@nox.session(default=False)
def examples(session: nox.Session) -> None:
    """Release published sdists, unpatched, with the matrices in examples/. Slow."""
    _install(session, "bench")
    session.run("python", "-m", "benchmarks.sdists", *session.posargs)


@nox.session(default=False)
def packages(session: nox.Session) -> None:
    """Release 27 popular packages for arm64 and riscv64, with `init` and no edit. Slow."""
    _install(session, "bench")
    session.run("python", "-m", "benchmarks.packages", *session.posargs)


@nox.session(default=False)
def published(session: nox.Session) -> None:
    """Count how many of those packages' published wheels `init` plans, and release a sample."""
    _install(session, "bench")
    session.run("python", "-m", "benchmarks.published", *session.posargs)


_PEER_OPTIONS = {
    "peer": "-DGGML_NATIVE=ON",
    "peer-avx2": "-DGGML_NATIVE=OFF -DGGML_AVX2=ON -DGGML_FMA=ON -DGGML_F16C=ON -DGGML_AVX512=OFF",
}


def _peer(session: nox.Session, name: str, given: Path | None) -> Path:
    """A virtual environment with llama-cpp-python built from source."""
    if given:
        return given
    folder = session.cache_dir / name
    session.run("uv", "venv", "--allow-existing", "--python", Path(session.bin, "python"), folder)
    session.run(
        *("uv", "pip", "install", "--python", folder, "--no-cache", "--no-binary=llama-cpp-python"),
        "llama-cpp-python==0.3.38",
        env={"CMAKE_ARGS": f"{_PEER_OPTIONS[name]} -DLLAVA_BUILD=OFF"},
    )
    return folder


def _kernel_options(session: nox.Session) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"nox -s {session.name} --", allow_abbrev=False)
    parser.add_argument("--peer", type=Path, help="a venv with llama-cpp-python; else one is built")
    parser.add_argument("--release", type=Path, help="a folder such as dist/b42; else one is made")
    return parser


def _install_released_kernels(session: nox.Session, release: Path | None, rows: str) -> Path:
    if not release:
        out = Path(session.create_tmp(), "dist")
        shutil.rmtree(out, ignore_errors=True)
        session.run("crossdock", "release", "--only", rows, "--out", out)
        release = next(out.glob("*/manifest.json")).parent
    wheels = list(release.glob(f"edgequant-*manylinux*_{platform.machine()}.whl"))
    if not wheels:
        session.error(f"{release} has no edgequant wheel for this machine")
    session.install("--reinstall-package=edgequant", f"{wheels[0]}[gguf]", _EXAMPLE_NEEDS)
    return release


@nox.session(default=False)
def model(session: nox.Session) -> None:
    """Check the example model against llama.cpp, and on emulated CPUs. Slow."""
    options = _kernel_options(session).parse_args(session.posargs)
    _install(session)
    rows = "ubuntu-x64,ubuntu-arm64,ubuntu-riscv64-spacemit"
    release = _install_released_kernels(session, options.release, rows)
    peer = _peer(session, "peer", options.peer)
    session.run(
        "python", "-m", "benchmarks.kernels.check_model", "--peer", peer, "--release", release
    )


@nox.session(default=False)
@nox.parametrize("part", [nox.param(part, id=part) for part in ("kernels", "wheels", "release")])
def bench(session: nox.Session, part: str) -> None:
    """Time the kernels against ggml, wheels against other builds, or a whole release. Slow."""
    _install(session, "bench")
    arguments: list[str | Path] = [*session.posargs]
    if part == "kernels":
        parser = _kernel_options(session)
        parser.add_argument("--peer-avx2", type=Path, help="the same, built for AVX2 only")
        options, others = parser.parse_known_args(session.posargs)
        _install_released_kernels(session, options.release, "ubuntu-x64")
        arguments = [*others, "--peer", _peer(session, "peer", options.peer)]
        arguments += ["--peer-avx2", _peer(session, "peer-avx2", options.peer_avx2)]
    session.run("python", "-m", f"benchmarks.{part}", *arguments)
