"""Running `init` on a few files, and reading back what it wrote."""

from crossdock.init.writing import write_files
from crossdock.plan import make_plan

PACKAGE = '[project]\nname = "demo"\n'
BUILT = '[build-system]\nrequires = []\nbuild-backend = "scikit_build_core.build"\n' + PACKAGE
TABLE = PACKAGE + "[tool.cibuildwheel]\n"
TESTED = TABLE + 'test-command = "pytest"\n'


def write(root, texts):
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def planned(root, pyproject=None, cmake=None):
    texts = {"pyproject.toml": pyproject, "CMakeLists.txt": cmake, "module.c": ""}
    write(root, {name: text for name, text in texts.items() if text is not None})
    list(write_files(root, "git+https://example.org/c@1a"))
    return {row.id: row for row in make_plan(root / "matrix.yaml", "b1").rows}


def left_out(root):
    text = (root / "matrix.yaml").read_text().partition("# Not carried over:")[2]
    return " ".join(text.replace("\n#", " ").split())
