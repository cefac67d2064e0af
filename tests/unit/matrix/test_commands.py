import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossdock.matrix.commands import split_commands

words = st.lists(st.text(min_size=1), min_size=1, max_size=3)


@given(st.lists(words, min_size=1, max_size=3), st.sampled_from([" && ", "&&", "\n", " &&\n  "]))
def test_every_command_and_word_survives(commands, separator):
    text = separator.join(map(shlex.join, commands))
    assert list(map(shlex.split, split_commands(text))) == commands


def test_comments_and_continued_lines_are_as_in_a_shell():
    text = "# first\nbin/a \\\n  --b=c#d  # why\n\nbin/e 'f\n&& g'\n"
    assert list(map(shlex.split, split_commands(text))) == [
        ["bin/a", "--b=c#d"],
        ["bin/e", "f\n&& g"],
    ]


@pytest.mark.parametrize("text", ["a | b", "a || b", "a; b", "a & b", "a >b", "a 2>&1", "a $(b)"])
def test_other_shell_syntax_is_refused(text):
    with pytest.raises(ValueError, match="no shell runs it"):
        split_commands(text)
