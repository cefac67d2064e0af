import shlex

from crossdock.support import files
from crossdock.toolchains import split_link


def test_a_strip_flag_is_taken_out_of_a_response_file_and_applied_afterwards(tmp_path):
    output, seen = tmp_path / "a $b.so", tmp_path / "seen"
    write = f"printf '\\177ELF' >{shlex.quote(str(output))}"
    linker = files.write_script(tmp_path / "ld", f'cat "${{1#@}}" >{seen}; {write}')
    strip = files.write_script(tmp_path / "strip", f'echo " $1" >>{seen}')
    (tmp_path / "response").write_text(f'"-s" "-o" "{tmp_path}/a \\$b.so" "a.o"')
    assert split_link.link(str(tmp_path), str(strip), str(linker), f"@{tmp_path}/response") == 0
    assert seen.read_text() == f'"-o" "{output}" "a.o" --strip-all\n'


def test_a_failed_link_keeps_its_status(tmp_path):
    linker = files.write_script(tmp_path / "ld", "exit 3")
    assert split_link.link(str(tmp_path), "strip", str(linker), "-o", "a.so") == 3
