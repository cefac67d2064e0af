"""The Debian package behind each library that builds often look for."""

import re
from collections.abc import Iterable

OPENMP = "libomp-dev"
# Each with the names that find_package, #include and -l know it by.
_NAMES = {
    OPENMP: "openmp omp.h omp gomp",
    "libboost-dev": "boost",
    "libbz2-dev": "bzip2 bzlib.h bz2",
    "libbrotli-dev": "brotli brotlidec brotlienc",
    "libc-ares-dev": "c-ares cares ares.h",
    "libcairo2-dev": "cairo cairo.h",
    "libcurl4-openssl-dev": "curl",
    "libeigen3-dev": "eigen3 eigen",
    "libexpat1-dev": "expat expat.h",
    "libffi-dev": "ffi ffi.h",
    "libfftw3-dev": "fftw fftw3 fftw3.h",
    "libfreetype-dev": "freetype ft2build.h",
    "libgeos-dev": "geos geos_c geos_c.h",
    "libgmp-dev": "gmp gmp.h",
    "libgsl-dev": "gsl",
    "libjpeg-dev": "jpeg jpeg-turbo jpeglib.h",
    "libkrb5-dev": "krb5 krb5.h gssapi gssapi_krb5",
    "libldap-dev": "ldap openldap ldap.h",
    "liblz4-dev": "lz4 lz4.h",
    "liblzma-dev": "liblzma lzma xz lzma.h",
    "libmpfr-dev": "mpfr mpfr.h",
    "libopenblas-dev": "blas lapack openblas cblas.h",
    "libpng-dev": "png png.h",
    "libpq-dev": "pq postgresql libpq-fe.h",
    "libsodium-dev": "sodium sodium.h",
    "libsqlite3-dev": "sqlite sqlite3 sqlite3.h",
    "libssl-dev": "openssl ssl crypto",
    "libtiff-dev": "tiff tiffio.h",
    "libusb-1.0-0-dev": "usb-1.0 usb usbx libusb.h",
    "libuv1-dev": "uv uv.h",
    "libwebp-dev": "webp",
    "libxml2-dev": "libxml2 libxml xml2",
    "libxslt1-dev": "libxslt xslt",
    "libyaml-dev": "yaml yaml-0.1 yaml.h",
    "libzmq3-dev": "zmq zeromq zmq.h",
    "libzstd-dev": "zstd zstd.h",
    "unixodbc-dev": "unixodbc odbc sql.h",
}
# The newest glibc 2.x that Debian 12's build needs on any architecture, where that is not 2.36.
_GLIBC = {
    **dict.fromkeys(("libbz2-dev", "libgmp-dev", "liblz4-dev", "libyaml-dev"), 17),
    **dict.fromkeys(("libboost-dev", "libeigen3-dev"), 17),  # only headers
    "libjpeg-dev": 22,
    "libmpfr-dev": 23,
    "libffi-dev": 27,
    "libc-ares-dev": 28,
    **dict.fromkeys(("libbrotli-dev", "libpng-dev"), 29),
    "libsodium-dev": 33,
    **dict.fromkeys(("liblzma-dev", "libsqlite3-dev", "libuv1-dev", "libwebp-dev"), 34),
    "libzstd-dev": 34,
}
_PACKAGES = {name: package for package, names in _NAMES.items() for name in names.split()}
_MISSING = re.compile(
    r"fatal error: '([\w.+-]+)[^']*' file not found|unable to find library -l(\S+)"
    r"|Could NOT find ([A-Za-z0-9]+)|package configuration file provided by\s+\"(\w+)\""
)
_IN_OWN_WORDS = re.compile(r"(\w+)'? (?:was |is )?not found", re.IGNORECASE)


def package_of(name: str) -> str | None:
    return _PACKAGES.get(name.lower())


def glibc_needed(packages: Iterable[str]) -> str:
    """By Debian 12's builds of them."""
    return f"2.{max(_GLIBC.get(name, 36) for name in packages)}"


def in_debian(package: str) -> str | None:
    """From the name that yum, apk or apt knows a library by."""
    stem = re.sub(r"-(devel|dev|static|libs)$", "", package)
    return (
        package if package in _NAMES else package_of(stem) or package_of(stem.removeprefix("lib"))
    )


def advice_for(failure: str) -> str | None:
    """What to do about a build that failed for want of a library."""
    if missing := _MISSING.search(failure):
        name = next(filter(None, missing.groups()))
    elif not (name := next(filter(package_of, _IN_OWN_WORDS.findall(failure)), "")):
        return None
    if package := package_of(name):
        return f"To build against Debian's {name}, add {package} to the row's 'packages'."
    return f"If {name} is a system library's, add its Debian package to the row's 'packages'."
