import pytest

from crossdock.toolchains.precompiled_headers.choosing import write_shared_headers
from crossdock.toolchains.precompiled_headers.reading import preambles


@pytest.mark.parametrize(
    ("text", "headers", "macros"),
    [
        ('\ufeff/* a\r\n * b */\r\n\r\n#include "a.h" // c\r\n# include<b>\r\n', '"a.h" <b>', ""),
        ("#define A(x) x / 2\n#include <a>\n#define B\n", "<a>", "A"),
        ("#include <a>\n#if X\n#include <b>\n#endif\n", "<a>", ""),
        ("#include <a>\nint x;\n#include <b>\n", "<a>", ""),
        ("#include <a>\n#include <cassert>\n#include <b>\n", "<a>", ""),
        ("#include <a>\n// goes on \\\n#include <b>\n", "<a>", ""),
        ("#include <a>\n#define A \\\n#include <b>\n", "<a>", ""),
        ("#include <a>\n#define A /*\n#include <b>\n*/\n", "<a>", ""),
        ("#include <a>\n/*\n#include <b>\n", "<a>", ""),
    ],
)
def test_an_preamble_ends_at_the_first_line_that_could_mean_more(tmp_path, text, headers, macros):
    (tmp_path / "a.cpp").write_bytes(text.encode())
    assert preambles(tmp_path / "a.cpp")[0] == (tuple(headers.split()), tuple(macros.split()))


def test_each_file_counts_for_its_longest_shared_preamble(tmp_path):
    starts = ["a b c"] * 5 + ["a b"] * 2 + ["a d"] * 3 + ["e"] * 4
    (source := tmp_path / "source").mkdir()
    for number, start in enumerate(starts):
        lines = "".join(f"#include <{name}>\n" for name in start.split())
        (source / f"{number}.cpp").write_text(lines)
    write_shared_headers(source, [path.name for path in source.iterdir()], tmp_path)
    written = sorted(path.read_text() for path in tmp_path.rglob("*.h"))
    assert written == ["#include <a>\n", "#include <a>\n#include <b>\n#include <c>\n"]
