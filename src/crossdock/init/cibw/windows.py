"""Settings that were written for cmd.exe and MSVC, as a shell and MinGW take them."""

import re
import shlex
from collections.abc import Mapping

from crossdock.init.report import Report

_COMMANDS = ("before-all", "before-build", "before-test", "test-command", "repair-wheel-command")
_START = r"(^|&&|\|\|)(\s*)"
_IN_A_SHELL = frozendict(
    {
        rf'(?i){_START}set +"?(\w+)=([^&"]*?)"? *(?=&&|$)': r'\1\2export \3="\4" ',
        rf"(?i){_START}cd +/d ": r"\1\2cd ",
        rf"(?i){_START}copy( +/y)? ": r"\1\2cp ",
        rf"(?i){_START}move( +/y)? ": r"\1\2mv ",
        rf"(?i){_START}(?:del|rmdir|rd)( +/\w)* ": r"\1\2rm -rf ",
        rf"(?i){_START}(python|pytest|pip)\.exe\b": r"\1\2\3",
        r"%([A-Za-z_]\w+)%": r"${\1}",
        r"(?i)> *nul\b": ">/dev/null",
    }
)
# A word with no space, or a quoted one that starts with a placeholder. Others may be code.
_WORD = re.compile(r"""(?P<path>"\{\w+\}[^"]*"|[^\s"']+)|"(?:\\"|[^"])*"|'[^']*'""")
_EXCLUDED = re.compile(r"""--(?:no-dll|exclude)[ =]["']?([^\s"']+)["']?""")
_FOR_MSVC = re.compile(r"--vsenv|-Db_vscrt=.*|-D\w+_args=.*(\.lib\b|(?<![\w.])/[A-Za-z]).*")


def translated(values: Mapping[str, str], report: Report) -> dict[str, str]:
    commands = {name: _for_a_shell(values[name]) for name in _COMMANDS}
    settings = shlex.split(values["config-settings"])
    for_msvc = [word for word in settings if _FOR_MSVC.fullmatch(word.partition("=")[2])]
    for word in for_msvc:
        report.leave("config-settings", word, "it is for MSVC, and Meson builds with MinGW here")
    kept = shlex.join(word for word in settings if word not in for_msvc)
    return {**values, **commands, **({"config-settings": kept} if for_msvc else {})}


def _for_a_shell(text: str) -> str:
    text = _WORD.sub(lambda word: word[0].replace("\\", "/") if word["path"] else word[0], text)
    for pattern, replacement in _IN_A_SHELL.items():
        text = re.sub(pattern, replacement, text)
    # delvewheel takes a list, where auditwheel takes the option again.
    return _EXCLUDED.sub(lambda found: "--exclude " + found[1].replace(";", " --exclude "), text)
