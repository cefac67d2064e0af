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
    assert not re.search("@(?!\u200b)", shown)
    assert re.sub(r"[\s`\u200b]", "", shown) == re.sub(r"[\s`]", "", text)


@pytest.mark.parametrize("text", ["Ubuntu x64 (CPU)", "use `mul_mat` on x86_64", "1.5x faster"])
def test_ordinary_text_is_left_alone(text):
    assert markdown.line(text) == text


def test_an_address_cannot_end_its_link():
    page = rendered(f"[a]({markdown.address('https://x.example/a) <b>(')})")
    assert page == '<p><a href="https://x.example/a%29%20%3Cb%3E%28">a</a></p>\n'
