"""What MSVC's command lines become."""

import struct

import pytest

from crossdock.toolchains.msvc import cl, link
from crossdock.toolchains.msvc.arguments import split, with_response_files


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LIB", raising=False)


def coff(directives):
    section = struct.pack("<8s8xII16x", b".drectve", len(directives), 60)
    return bytes(20) + section + directives + b"more"


def compiled(line):
    [command] = cl.commands(split(line))
    return " ".join(command)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (r"/c /Tcsrc\a.c /Fobuild/a.obj", "-x c -c -o build/a.obj src/a.c"),
        ("/c /std:c11 /std:c++latest a.cpp /Fobuild/", "-std=gnu++23 -Xclang"),
        ("/c /std:c11 /std:c++20 a.c", "-std=gnu11 -x c -c -o ./a.obj a.c"),
        (r'/c /D A#1 -DB=\"x\\y\" /UC /I "in c\lude" a.c', r'-DA=1 -DB="x\\y" -UC -Iin c/lude'),
        ("/c /arch:AVX2 /Zp4 /Od a.c", "-march=haswell -fpack-struct=4 -O0"),
        ("/EP a.h", "-E -P a.h"),
    ],
)
def test_an_option_keeps_its_meaning(given, wanted):
    assert wanted in compiled(given)


def test_gccs_options_are_passed_over_with_a_warning_as_msvc_does(capsys):
    assert compiled("/c /W4 /EHsr /GL /MT -fvisibility=hidden a.c") == compiled("/c a.c")
    assert capsys.readouterr().err == "cl: warning: ignoring unknown option '-fvisibility=hidden'\n"


@pytest.mark.parametrize("option", ["/openmp", "/EHa", "/clr", "/MDd", "/Gz", "/guard:cf"])
def test_one_that_clang_cannot_honour_is_named(option):
    with pytest.raises(SystemExit, match=f"{option} needs MSVC"):
        compiled(f"/c {option} a.c")


def test_a_link_gets_the_libraries_that_its_objects_ask_for(tmp_path):
    (tmp_path / "a.obj").write_bytes(
        coff(b'/DEFAULTLIB:"LIBCMT" /DEFAULTLIB:c++ /DEFAULTLIB:Psapi')
    )
    (tmp_path / "libs").mkdir()
    (tmp_path / "libs/Own.lib").touch()
    line = "/DLL /LTCG /LIBPATH:libs own.lib WS2_32.lib /EXPORT:f a.obj /OUT:a.pyd"
    (tmp_path / "words").write_text(line, encoding="utf-16")
    [command] = link.link(with_response_files(["@words"]))
    assert command[0] == "CXX"
    assert " ".join(command[3:]) == (
        "-shared -Xlinker -Xlink=-export:f -o a.pyd libs/Own.lib -lws2_32 a.obj -lpsapi -luuid"
    )


def test_cxx_that_msvc_compiled_is_refused(tmp_path):
    member = coff(b'/DEFAULTLIB:"msvcprt"')
    (tmp_path / "theirs.lib").write_bytes(
        b"!<arch>\n%-48s%-10d`\n%s" % (b"a/", len(member), member)
    )
    with pytest.raises(SystemExit, match=r"theirs\.lib is C\+\+ that MSVC compiled"):
        list(link.link(["theirs.lib"]))
