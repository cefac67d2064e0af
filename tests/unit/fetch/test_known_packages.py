import pytest

from crossdock.fetch.known_packages import advice_for


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        ("a.c:1:10: fatal error: 'openssl/ssl.h' file not found", "add libssl-dev"),
        ("Could NOT find OpenMP_C (missing: OpenMP_C_FLAGS)", "add libomp-dev"),
        ("ld.lld: error: unable to find library -lbz2", "add libbz2-dev"),
        ("Eigen3 was not found.  Install it.", "add libeigen3-dev"),
        ('a package configuration file provided by\n  "Rare" with', "If Rare is a system library"),
    ],
)
def test_a_missing_library_is_traced_to_its_package(failure, advice):
    assert advice in advice_for(failure)


def test_another_failure_gets_no_advice():
    assert advice_for("./bootstrap.sh: 2: autoreconf not found") is None
