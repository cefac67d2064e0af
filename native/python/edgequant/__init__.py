"""GGUF-compatible quantization and matrix multiplication for NumPy."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._runtime import FORMATS, __version__, current_path, default_threads, usable_paths, use_path

if TYPE_CHECKING:
    from . import ops
    from ._load import GGUFFile, load
    from ._matmul import matmul
    from ._tensor import Tensor, quantize

__all__ = [
    "FORMATS",
    "GGUFFile",
    "Tensor",
    "__version__",
    "current_path",
    "default_threads",
    "load",
    "matmul",
    "ops",
    "quantize",
    "usable_paths",
    "use_path",
]

# These need NumPy, which `python -m edgequant` must do without, so they load on first use.
_MODULE_OF = {
    "Tensor": "_tensor",
    "quantize": "_tensor",
    "matmul": "_matmul",
    "load": "_load",
    "GGUFFile": "_load",
    "ops": "ops",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'edgequant' has no attribute {name!r}")
        try:
            module = import_module(f".{_MODULE_OF[name]}", __name__)
        except ModuleNotFoundError as error:
            if error.name != "numpy":
                raise
            raise ModuleNotFoundError(
                f"edgequant.{name} needs NumPy. Install it with pip or, on a board, install the "
                "distribution's python3-numpy and make the venv with --system-site-packages.",
                name="numpy",
            ) from None
        globals()[name] = value = module if name == "ops" else getattr(module, name)
        return value
