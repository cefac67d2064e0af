"""Where pyconfig.h differs from that of a Python on glibc."""

from crossdock.hardware.architectures import Arch

# What configure finds in glibc, and not in musl.
_LACKING = "BACKTRACE DLADDR1 EXECINFO_H GETWD RPC_RPC_H SYS_SYSCTL_H TMPNAM_R"


def differences(arch: Arch) -> dict[str, int | None]:
    macros: dict[str, int | None] = dict.fromkeys(f"HAVE_{name}" for name in _LACKING.split())
    macros |= {"HAVE_DECL_RTLD_DEEPBIND": 0, "SIZEOF_TIME_T": 8}
    if arch.name == "ppc64le":
        macros["SIZEOF_LONG_DOUBLE"] = 8
    if arch.name in ("ppc64le", "x86"):
        macros["ALIGNOF_MAX_ALIGN_T"] = 8
    return macros
