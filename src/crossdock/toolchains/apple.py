"""Toolchains for macOS and iOS: zig's clang and its copy of Apple's C headers, with lld."""

import json
import platform
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from crossdock.fetch import conda, llvm
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import clang, compiled_libraries, libcxx, scripts, sysroot
from crossdock.toolchains.linux.system_libraries import SystemLibraries
from crossdock.toolchains.toolchain import Toolchain
lazy from crossdock.formats.quiet_lief import lief

_LLVM = f"{llvm.RELEASE}.1.0"  # conda-forge's release of compiler-rt and libc++
# A call that the oldest system lacks would link, and then crash there.
_GUARDED = "-Werror=unguarded-availability"
# The row decides the oldest system, whatever the project's flags ask for. libc++ warns of one
# before 11, whose gaps the audit knows.
_FOR_ANY_MAC = ("-Wno-overriding-option", "-Wno-#warnings")
# A build is for one architecture, though a project may ask for both.
_WITHOUT_ARCH = """\
last=
for word; do
    shift
    [ "$word" = -arch ] || [ "$last" = -arch ] || set -- "$@" "$word"
    last=$word
done"""
# A user's SDK adds what our own headers and libraries lack.
_WITH_THE_SDK = """\
[ -z "$SDKROOT" ] || set -- --start-no-unused-arguments -idirafter "$SDKROOT/usr/include" \\
    -iframework "$SDKROOT/System/Library/Frameworks" --end-no-unused-arguments "$@\""""
# Apple's ffi.h has these. By them, projects know not to make closures in writable memory.
_AS_APPLES_LIBFFI = ("-DFFI_AVAILABLE_APPLE=", "-DFFI_LEGACY_CLOSURE_API=1")
_LIBSYSTEM = "libc/darwin/libSystem.tbd"
_SDK_NAMES = {"macos": "MacOSX", "ios": "iPhoneOS", "ios-simulator": "iPhoneSimulator"}
_IN_LIBSYSTEM = ("System", "c", "m", "dl", "pthread")
# Nothing linked for iOS is shipped. Xcode links the static libraries, with its own compiler-rt.
_IN_XCODE = (
    *("__isPlatformVersionAtLeast", "__cpu_model", "__cpu_features2", "__cpu_indicator_init"),
    *("__aarch64_cpu_features", "__init_cpu_features_resolver"),
)


def write_toolchain(
    processor: str,
    system: str,
    floor: str,
    folder: Path,
    tree: Path,
    for_xcode: bool = False,
    packages: Sequence[str] = (),
) -> Toolchain:
    """`system` is macos, ios or ios-simulator. Xcode itself links what is built `for_xcode`."""
    name, dash, variant = system.partition("-")
    root = store.provide(
        sysroot.entry_name("c", name), "Apple's C library", partial(_fill, for_xcode)
    )
    (sdk := folder / f"{_SDK_NAMES[system]}.sdk").symlink_to(root)
    flags = [f"--target={processor}-apple-{name}{floor}{dash}{variant}", _GUARDED]
    flags += libcxx.header_flags(root, HAS_VENDOR_AVAILABILITY_ANNOTATIONS=1)
    options = [word for symbol in _IN_XCODE if for_xcode for word in ("-U", f"_{symbol}")]
    if not for_xcode:
        flags += _FOR_ANY_MAC
        # The padding is room for the longer names that bundling a library writes.
        options += ["-adhoc_codesign", "-headerpad_max_install_names"]
        options += [f"-L{_write_stubs(processor, files.fresh_folder(folder / 'lib'))}"]
    extra = _system_libraries(processor, floor, packages)
    flags += [f"-idirafter{headers}" for headers in extra.header_folders]
    flags += [f"-L{libraries}" for libraries in extra.library_folders]
    flags += _AS_APPLES_LIBFFI if "libffi-dev" in packages else ()
    tools = {
        variable: files.write_launcher(folder / variable.lower(), *llvm.command(program))
        for variable, program in (
            ("STRIP", "llvm-strip"),
            ("INSTALL_NAME_TOOL", "llvm-install-name-tool"),
        )
    }
    *loader, objdump = llvm.command("llvm-objdump")
    otool = files.write_launcher(folder / "otool", *loader, "--argv0", "otool", objdump)
    toolchain = clang.write_commands(
        *(sdk, flags, folder, tree),
        linker=_linker(processor, options),
        tools=tools,
        if_static=scripts.refuse("Apple's systems have no static programs; leave out -static"),
        prelude=f'case " $* " in *" -arch "*) {_WITHOUT_ARCH}\nesac\n{_WITH_THE_SDK}',
    )
    return replace(
        toolchain,
        versions={**toolchain.versions, **extra.versions, "lld": llvm.lld_version()},
        roots=(*toolchain.roots, *extra.roots),
        pkg_config=extra.pkg_config,
        notices=extra.notices,
        programs=(otool, tools["INSTALL_NAME_TOOL"]),
        build_tree=tree,
    )


def _system_libraries(processor: str, floor: str, packages: Sequence[str]) -> SystemLibraries:
    host = f"--host={processor.replace('arm64', 'aarch64')}-apple-darwin"
    target = compiled_libraries.Target(
        f"macos-{processor}-{floor}",
        partial(write_toolchain, processor, "macos", floor),
        "Darwin",
        # clang refuses the unwinding directives in libffi's assembly.
        (host, f"--build={platform.machine()}-linux-gnu", "gcc_cv_as_cfi_pseudo_op=no"),
    )
    return compiled_libraries.system_libraries(target, packages)


def advice(output: str, floor: str) -> str | None:
    """What to do about a failed build for macOS."""
    if re.search(r"(only available on|introduced in) macOS", output):
        return f"This build is for macOS {floor} and later. Set the row's 'min-os' to a later one."
    if re.search(
        r"'(?:[A-Z]\w+|sys|net\w*|mach|os)/[\w/]+\.h' file not found|framework not", output
    ):
        return (
            "Apple's frameworks, and a few system headers, come only with Apple's SDK. Set SDKROOT "
            "to its folder and add 'sdks: SDKROOT' to the row, or use 'builder: cibuildwheel'."
        )
    return None


def system_symbols() -> set[str]:
    """What libSystem defines, among other words."""
    return set(re.findall(r"[\w$]+", (sysroot.library() / _LIBSYSTEM).read_text()))


def system_libcxx(processor: str) -> Path:
    """A folder with a stub of the libc++ that the system has."""
    what = f"the list of libc++'s symbols on {processor}"
    return store.provide(
        _libcxx_entry(processor).name, what, partial(_list_libcxx, processor, what)
    )


def _linker(processor: str, options: list[str]) -> str:
    entry = _libcxx_entry(processor)
    # Without -S and -x, the paths of object files would shape the UUID, even after a strip.
    lld = shlex.join(map(str, [*llvm.command("ld64.lld"), "-S", "-x"]))
    return f"""\
{scripts.LIST_LIBRARIES}
for name in $libraries; do
    case $name in c++* | stdc++)
        {scripts.provide(entry, system_libcxx, processor)}
        set -- "$@" {shlex.quote(f"-L{entry}")}
    esac
done
# A library's default name would be its path in the build.
last= is_library=
for word; do
    [ "$last" != -o ] || output=${{word##*/}}
    [ "$word" != -dylib ] || is_library=1
    last=$word
done
exec {lld} ${{is_library:+-install_name "@rpath/$output"}} "$@" {shlex.join(options)} \\
    ${{SDKROOT:+-syslibroot "$SDKROOT"}}"""


def _write_stubs(processor: str, folder: Path) -> Path:
    """Every Mac has these libraries. zig has their headers, and no list of their symbols."""
    header = (sysroot.library() / "libc/include/any-darwin-any/zlib.h").read_text()
    functions = {
        ("z", "libz.1"): re.findall(r"ZEXPORT(?:VA)?\s+(\w+)", header),
        ("iconv", "libiconv.2"): ["iconv", "iconv_open", "iconv_close", "iconvctl"],
    }
    for (name, library), names in functions.items():
        symbols = {"global": sorted({f"_{function}" for function in names})}
        (folder / f"lib{name}.tbd").write_text(_stub(processor, library, symbols))
    return folder


def _stub(processor: str, library: str, symbols: Mapping[str, list[str]]) -> str:
    stub = {
        "target_info": [{"target": f"{processor}-{system}"} for system in _SDK_NAMES],
        "install_names": [{"name": f"/usr/lib/{library}.dylib"}],
        "exported_symbols": [{"data": symbols}],
    }
    return json.dumps({"tapi_tbd_version": 5, "main_library": stub})


def _libcxx_entry(processor: str) -> Path:
    return store.tools() / sysroot.entry_name("libc++", f"apple-{processor}")


def _fill(for_xcode: bool, sdk: Path) -> None:
    with sysroot.zig_for("aarch64-macos.11.0") as zig:
        sysroot.record_headers(sdk, *zig.headers())
    listing = (sysroot.library() / _LIBSYSTEM).read_text()
    listing = re.sub(r",\s+arm64e\.x1-\w+", "", listing)  # an architecture that lld does not know
    lib = files.fresh_folder(sdk / "usr/lib")
    if for_xcode:
        # zig lists the symbols for macOS only. iOS has the same library under the same name.
        listing = listing.replace("arm64e-macos", "arm64-ios, arm64-ios-simulator")
        listing = listing.replace("x86_64-macos", "x86_64-ios-simulator")
    else:
        with files.scratch_folder() as scratch:
            # It has both processors.
            package = f"compiler-rt{llvm.RELEASE}_osx-64 =={_LLVM}"
            conda.extract_alone("compiler-rt for macOS", "noarch", package, scratch)
            builtins = sysroot.builtins(sdk, ["--target=arm64-apple-macos"])
            next(scratch.rglob(builtins.name)).move(builtins)
    sysroot.record_versions(sdk, {} if for_xcode else {"compiler-rt": _LLVM})
    for name in _IN_LIBSYSTEM:
        (lib / f"lib{name}.tbd").write_text(listing)


def _list_libcxx(processor: str, what: str, folder: Path) -> None:
    """The list is of a newer library than the system's. The headers hold back what that lacks."""
    subdir = f"osx-{processor.removeprefix('x86_')}"
    with files.scratch_folder() as scratch:
        conda.extract_alone(what, subdir, f"libcxx =={_LLVM}", scratch)
        library = lief.parse(scratch / "lib/libc++.1.dylib")
    assert isinstance(library, lief.MachO.Binary)
    trie = library.dyld_info or library.dyld_exports_trie
    assert trie
    names: dict[str, list[str]] = {"global": [], "weak": []}
    for export in trie.exports:
        assert export.symbol
        is_weak = export.has(lief.MachO.ExportInfo.FLAGS.WEAK_DEFINITION)
        names["weak" if is_weak else "global"].append(str(export.symbol.name))
    for name in ("c++", "c++abi", "stdc++"):
        (folder / f"lib{name}.tbd").write_text(_stub(processor, "libc++.1", names))
