"""Links an ELF binary, gives it a build ID, and moves its debug information aside.

Its arguments are the folder for unstripped copies, `strip`, the linker, and the link's own.
"""

import hashlib
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

_STRIP_ALL = ("-s", "--strip-all", "-strip-all")
_STRIP_DEBUG = ("-S", "--strip-debug", "-strip-debug")
_PARTIAL = ("-r", "--relocatable", "-i", "-q", "--emit-relocs")
_PLACEHOLDER = hashlib.sha1(b"a build ID goes here", usedforsecurity=False).digest()


def link(kept: str, strip: str, linker: str, *arguments: str) -> int:
    words = list(_expanded(arguments))
    names = [name for flag, name in pairwise(words) if flag == "-o"]
    if not names or any(word in _PARTIAL for word in words):
        return _run(linker, *arguments)
    output, whole = Path(names[-1]), Path(kept, os.urandom(8).hex())
    own = [word for word in words if word not in (*_STRIP_ALL, *_STRIP_DEBUG)]
    if any(word.startswith("@") for word in arguments):
        whole.with_suffix(".rsp").write_bytes(os.fsencode(" ".join(map(_quoted, own))))
        own = [f"@{whole}.rsp"]
    status = _run(linker, *own, f"--build-id=0x{_PLACEHOLDER.hex()}")
    contents = output.read_bytes() if not status and output.is_file() else b""
    if not contents.startswith(b"\x7fELF"):
        return status
    depth = "--strip-all" if any(word in _STRIP_ALL for word in words) else "--strip-debug"
    if status := _run(strip, depth, str(output)):
        return status
    # The linker's own ID would cover debug information, and so the names of temporary folders.
    stripped = output.read_bytes()
    build_id = hashlib.sha1(stripped, usedforsecurity=False).digest()
    output.write_bytes(stripped.replace(_PLACEHOLDER, build_id, 1))
    whole.write_bytes(contents.replace(_PLACEHOLDER, build_id, 1))
    whole.replace(whole.with_name(build_id.hex()))
    return 0


def _expanded(arguments: Sequence[str]) -> Iterator[str]:
    """clang hands over a long command in a response file."""
    for word in arguments:
        if word.startswith("@") and (path := Path(word[1:])).is_file():
            lexer = shlex.shlex(os.fsdecode(path.read_bytes()), posix=True)
            lexer.whitespace_split, lexer.commenters = True, ""
            # Unlike a shell, LLVM drops a backslash before any character in double quotes.
            yield from _expanded([part.replace("\\$", "$") for part in lexer])
        else:
            yield word


def _quoted(word: str) -> str:
    return '"{}"'.format(word.replace("\\", "\\\\").replace('"', '\\"'))


def _run(*command: str) -> int:
    # Not support.process, whose imports would take longer than most links.
    status = os.waitpid(os.posix_spawn(command[0], command, os.environ), 0)[1]
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(link(*sys.argv[1:]))
