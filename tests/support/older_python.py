"""crossdock's source, rewritten for Python 3.14: no Python 3.15 for Windows is packaged yet."""

import ast
import shutil

PRELUDE = """
import builtins, importlib, types
def _lazy(module, name=None):
    found = importlib.import_module(module)
    if name and not hasattr(found, name):
        return importlib.import_module(f"{module}.{name}")
    return getattr(found, name) if name else found
builtins._lazy = _lazy
builtins.frozendict = lambda *items, **more: types.MappingProxyType(dict(*items, **more))
"""


class _Rewriter(ast.NodeTransformer):
    def __init__(self):
        self.lazy = {}

    def visit_Import(self, node):
        if not node.is_lazy:
            return node
        for alias in node.names:
            module = getattr(node, "module", None)
            target = (module, alias.name) if module else (alias.name,)
            self.lazy[alias.asname or alias.name] = f"_lazy(*{target!r})"
        return None

    visit_ImportFrom = visit_Import

    def visit_GeneratorExp(self, node):
        if isinstance(node.elt, ast.Starred):
            node.generators.append(ast.comprehension(ast.Name("_each"), node.elt.value, [], 0))
            node.elt = ast.Name("_each")
        return self.generic_visit(node)

    visit_ListComp = visit_SetComp = visit_GeneratorExp

    def visit_Name(self, node):
        is_use = node.id in self.lazy and isinstance(node.ctx, ast.Load)
        return ast.parse(self.lazy[node.id], mode="eval").body if is_use else node


def write_copy(source, destination):
    shutil.copytree(source, destination, ignore=shutil.ignore_patterns("__pycache__"))
    for path in destination.rglob("*.py"):
        path.write_text(ast.unparse(_Rewriter().visit(ast.parse(path.read_text()))))
    with (destination / "crossdock/__init__.py").open("a") as top:
        top.write(PRELUDE)
    return destination
