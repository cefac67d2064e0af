import pytest

from crossdock.init.cibw.expressions import expand

CONTEXTS = {"matrix": {"os": "Ubuntu-arm", "pair": ["a", "b"], "cibw-arch": {"x": "3.10"}}}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("matrix.cibw-arch.x", "3.10"),
        ("matrix.pair[1]", "b"),
        ("matrix['os']", "Ubuntu-arm"),
        ("matrix.absent || 'it''s && so'", "it's && so"),
        ("startsWith(matrix.os, 'ubuntu') && 'x' || 'y'", "x"),
        ("!contains(matrix.pair, 'a') == false", "true"),
        ("matrix.os != 'ubuntu-ARM'", "false"),
        ("format('{0}-{1}', join(matrix.pair, ' '), 1)", "a b-1"),
        ("secrets.A", None),
        ("hashFiles('a')", None),
        ("1 +", None),
    ],
)
def test_an_expression_is_worked_out_or_left_as_it_is(expression, value):
    text = f"${{{{ {expression} }}}}"
    assert expand(text, CONTEXTS) == (value or text)
