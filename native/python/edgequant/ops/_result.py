"""What a recorded call returns.

It is not a subclass of ndarray, because NumPy reads those without asking: in np.asarray, in
assignments and through buffers. From any other object it must ask for the array.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ._encoding import Array

# The attributes and NumPy functions that read no values.
_LAYOUT = {"dtype", "flags", "itemsize", "nbytes", "ndim", "shape", "size", "strides"}
_LAYOUT |= {"empty_like", "ones_like", "zeros_like", "may_share_memory", "shares_memory"}
# Those that give views, at least for some arguments.
_VIEWS = {"T", "mT", "ravel", "reshape", "squeeze", "swapaxes", "transpose", "view", "diagonal"}
_VIEWS |= {"atleast_1d", "atleast_2d", "atleast_3d", "broadcast_to", "expand_dims", "real"}
_VIEWS |= {"flip", "fliplr", "flipud", "matrix_transpose", "moveaxis", "rollaxis", "rot90"}
_VIEWS |= {"array_split", "dsplit", "hsplit", "split", "unstack", "vsplit", "sliding_window_view"}


def unfilled_error() -> RuntimeError:
    return RuntimeError(
        "this recorded result is not filled until its list has run. Until then, use edgequant.ops "
        "on it (ops.add, ops.copy), or take a view that needs no copy"
    )


@dataclass(eq=False)
class Progress:
    """Shared by a list and its results, which may outlive it."""

    filled: bool = False


class Result(NDArrayOperatorsMixin):
    """An array that a list fills. It gives only views until then, and acts as the array after."""

    __slots__ = ("_array", "_progress")

    def __init__(self, array: Array, progress: Progress) -> None:
        self._array, self._progress = array, progress

    def _filled(self) -> Array:
        if not self._progress.filled:
            raise unfilled_error()
        return self._array

    def _view(self, function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        return self._guard(function(*_unwrap(args), **_unwrap(options)))

    def _guard(self, view: Any) -> Any:
        """Wrap what was derived from the array, unless it turned out to be a copy."""
        if self._progress.filled:
            return view
        if isinstance(view, list | tuple):
            return type(view)(map(self._guard, view))
        if type(view) is not np.ndarray or view.dtype != self._array.dtype:
            raise unfilled_error()
        if view.size and not np.may_share_memory(view, self._array):
            raise unfilled_error()
        return Result(view, self._progress)

    def __getattr__(self, name: str) -> Any:
        if not hasattr(np.ndarray, name):
            raise AttributeError(f"an array has no attribute {name!r}")
        if name in _LAYOUT:
            return getattr(self._array, name)
        if name not in _VIEWS:
            return getattr(self._filled(), name)
        member = getattr(self._array, name)
        return partial(self._view, member) if callable(member) else self._guard(member)

    def __getitem__(self, index: Any) -> Any:
        return self._view(self._array.__getitem__, index)

    def __iter__(self) -> Iterator[Any]:
        return map(self._guard, self._array)

    def __len__(self) -> int:
        return len(self._array)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is None:  # NumPy 1 has no such value
            return np.asarray(self._filled(), dtype)
        return np.array(self._filled(), dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*_unwrap(args), **_unwrap(options))

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: Any, options: Any
    ) -> Any:
        if args and args[0] is self:
            if function.__name__ in _VIEWS:
                return self._view(function, self._array, *args[1:], **options)
            if function.__name__ in _LAYOUT:
                return function(*(a._array if type(a) is Result else a for a in args), **options)
        self._filled()
        # Past the dispatcher, which would come back here for a container that _unwrap leaves.
        plain = getattr(function, "__wrapped__", function)
        return plain(*_unwrap(args), **_unwrap(options))

    def __buffer__(self, flags: int) -> memoryview:
        return self._filled().data

    def __repr__(self) -> str:
        if self._progress.filled:
            return repr(self._array)
        return f"<unfilled edgequant result, {self._array.dtype} {self._array.shape}>"

    def __str__(self) -> str:
        return str(self._array) if self._progress.filled else repr(self)

    def __format__(self, spec: str) -> str:
        return format(self._filled(), spec) if spec else str(self)


def _unwrap(value: Any) -> Any:
    if type(value) is Result:
        return value._filled()
    if type(value) in (list, tuple):
        return type(value)(map(_unwrap, value))
    if type(value) is dict:
        return {key: _unwrap(item) for key, item in value.items()}
    return value


def _forward(name: str) -> Callable[..., Any]:
    return lambda self, *args, **options: getattr(self._filled(), name)(*args, **options)


# Python looks these up on the class, where __getattr__ is not asked.
for _name in (
    *("bool", "complex", "float", "int", "contains", "setitem"),
    *("copy", "reduce_ex", "dlpack", "dlpack_device"),
):
    setattr(Result, f"__{_name}__", _forward(f"__{_name}__"))
