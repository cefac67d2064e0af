"""The Debian package behind each library that builds often look for."""

import re

OPENMP = "libomp-dev"
# Each with the names that find_package, #include and -l know it by.
_NAMES = {
    OPENMP: "openmp omp.h omp gomp",
    "libboost-dev": "boost",
    "libbz2-dev": "bzip2 bzlib.h bz2",
    "libcurl4-openssl-dev": "curl",
    "libeigen3-dev": "eigen3 eigen",
    "libexpat1-dev": "expat expat.h",
    "libffi-dev": "ffi ffi.h",
    "libfftw3-dev": "fftw fftw3 fftw3.h",
    "libfreetype-dev": "freetype ft2build.h",
    "libgmp-dev": "gmp gmp.h",
    "libgsl-dev": "gsl",
    "libjpeg-dev": "jpeg jpeglib.h",
    "liblz4-dev": "lz4 lz4.h",
    "liblzma-dev": "liblzma lzma lzma.h",
    "libopenblas-dev": "blas lapack openblas cblas.h",
    "libpng-dev": "png png.h",
    "libsqlite3-dev": "sqlite3 sqlite3.h",
    "libssl-dev": "openssl ssl crypto",
    "libtiff-dev": "tiff tiffio.h",
    "libxml2-dev": "libxml2 libxml xml2",
    "libzstd-dev": "zstd zstd.h",
}
_PACKAGES = {name: package for package, names in _NAMES.items() for name in names.split()}
_MISSING = re.compile(
    r"fatal error: '([\w.+-]+)[^']*' file not found|unable to find library -l(\S+)"
    r"|Could NOT find ([A-Za-z0-9]+)|package configuration file provided by\s+\"(\w+)\""
)
_IN_OWN_WORDS = re.compile(r"(\w+)'? (?:was |is )?not found", re.IGNORECASE)


def package_of(name: str) -> str | None:
    return _PACKAGES.get(name.lower())


def advice_for(failure: str) -> str | None:
    """What to do about a build that failed for want of a library."""
    if missing := _MISSING.search(failure):
        name = next(filter(None, missing.groups()))
    elif not (name := next(filter(package_of, _IN_OWN_WORDS.findall(failure)), "")):
        return None
    if package := package_of(name):
        return f"To build against Debian's {name}, add {package} to the row's 'packages'."
    return f"If {name} is a system library's, add its Debian package to the row's 'packages'."
