import html
import re

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.render import markdown

PIECES = [
    *"\\`*_[]()<>&@#!|~-+=:.$ \n\ta1",
    *["```", "    ", "</details>", "<!--", "http://x.example/", "www.x.example", "a@x.example"],
    *["&lt;", "[^1]", "---", "1. ", "@octocat", "\r", "`a`", "|-|", ":-", "\n\n"],
]


def rendered(text):
    return cmarkgfm.github_flavored_markdown_to_html(text, options=Options.CMARK_OPT_UNSAFE)


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_renders_as_itself_and_nothing_more(text):
    page = rendered(markdown.lines(text))
    assert set(re.findall(r"</?([^>\s]*)", page)) <= {"p", "code"}
    shown = html.unescape(re.sub(r"<[^>]*>", "", page))
    assert not re.search("@(?!\u200b)", re.sub("<code>.*?</code>", "", page))
    assert re.sub(r"[\s`\u200b]", "", shown) == re.sub(r"[\s`]", "", text)


def joined(pieces, **sizes):
    return st.lists(st.sampled_from(pieces), **sizes).map("".join)


PLAIN = [piece for piece in PIECES if "`" not in piece and not re.search("[\n\r\t]", piece)]
# The words before a span, the number of its backticks, and its code.
SPANS = st.tuples(
    joined(PLAIN, min_size=1, max_size=4),
    st.integers(1, 3),
    joined([*PLAIN, "x````x", "long " * 50], min_size=1, max_size=6).map(str.strip).filter(bool),
)


@settings(max_examples=400)
@given(st.lists(SPANS, min_size=1, max_size=3))
def test_code_spans_show_as_typed(spans):
    text = markdown.line("".join(f"{words}{'`' * n}{code}{'`' * n}" for words, n, code in spans))
    table = f"| a |\n|---|\n| {markdown.cell(text)} |"
    for place in (text, f"- {text}", markdown.link(text, "x"), table):
        page = rendered(place).replace("<th>a</th>", "")
        parts = [html.unescape(re.sub("<[^>]*>", "", part)) for part in re.split("</?code>", page)]
        assert parts[1::2] == [code for *_, code in spans]
        for shown, (words, *_) in zip(parts[::2], spans, strict=False):
            assert shown.replace("\u200b", "").split() == words.split()


@pytest.mark.parametrize("text", ["Ubuntu x64 (CPU)", "use `mul_mat` on x86_64", "1.5x faster"])
def test_ordinary_text_is_left_alone(text):
    assert markdown.line(text) == text


def test_an_address_cannot_end_its_link():
    page = rendered(f"[a]({markdown.address('https://x.example/a) <b>(')})")
    assert page == '<p><a href="https://x.example/a%29%20%3Cb%3E%28">a</a></p>\n'
