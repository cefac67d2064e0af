"""The peer: llama-cpp-python's ggml, through ctypes."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import c_bool, c_char, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray


class _InitParams(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("buffer", c_void_p), ("no_alloc", c_bool))


class _Plan(ctypes.Structure):
    _fields_ = (
        ("work_size", c_size_t),
        ("work_data", c_void_p),
        ("threads", c_int),
        ("pool", c_void_p),
        ("abort", c_void_p * 2),
        ("use_reference", c_bool),
    )


class _PoolParams(ctypes.Structure):
    _fields_ = (("opaque", c_int * 256),)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("type", c_int),
        ("buffer", c_void_p),
        ("sizes", c_int64 * 4),
        ("unread", c_char * 272),
        ("extra", c_void_p),  # set where the repack buffer has a kernel
    )


def _print_problem(level: int, text: bytes, _data: int) -> None:
    if level in (3, 4):  # warnings and errors
        sys.stderr.write(text.decode())


_log_problems = ctypes.CFUNCTYPE(None, c_int, ctypes.c_char_p, c_void_p)(_print_problem)


def library_folder(environment: Path) -> Path:
    for library in environment.glob("lib/python*/site-packages/llama_cpp/lib/libggml-cpu.so"):
        return library.parent
    raise FileNotFoundError(f"{environment} is not a virtual environment with llama-cpp-python")


class Ggml:
    """One build of ggml. A process can hold only one."""

    def __init__(self, environment: Path, threads: int) -> None:
        self._library = ctypes.CDLL(str(library_folder(environment) / "libggml-cpu.so"))
        self.threads = threads
        self.call("ggml_log_set", _log_problems, None, result=None)
        self.call("ggml_cpu_init", result=None)
        params = _PoolParams()
        self.call("ggml_threadpool_params_init", ctypes.byref(params), threads, result=None)
        self.pool = self.call("ggml_threadpool_new", ctypes.byref(params))

    def function(self, name: str, result: Any) -> Callable[..., Any]:
        function = self._library[name]
        function.restype = result
        return function

    def call(self, name: str, *arguments: object, result: Any = c_void_p) -> Any:
        """Call any function. Ints pass as 64 bits, floats as C floats, arrays as pointers."""
        value = self.function(name, result)(*map(_to_c, arguments))
        return c_void_p(value) if result is c_void_p else value

    def quantize(self, values: NDArray[np.float32], format: str) -> NDArray[np.uint8]:
        kind = gguf.GGMLQuantizationType[format]
        blocks = np.empty(gguf.quant_shape_to_byte_shape(values.shape, kind), np.uint8)
        self.call("ggml_quantize_chunk", kind, values, blocks, 0, *values.shape, None)
        return blocks

    def dequantize(self, blocks: NDArray[np.uint8], format: str) -> NDArray[np.float32]:
        kind = gguf.GGMLQuantizationType[format]
        values = np.empty(gguf.quant_shape_from_byte_shape(blocks.shape, kind), np.float32)
        name = f"dequantize_row_{format.replace('Q', 'q')}"
        self.call(name, blocks, values, values.size, result=None)
        return values


def _to_c(value: object) -> object:
    if isinstance(value, np.ndarray):
        return c_void_p(value.ctypes.data)
    if isinstance(value, int):
        return c_int64(value)
    return ctypes.c_float(value) if isinstance(value, float) else value


class Graph(ExitStack):
    """Tensors and operators on them, freed at the end of a `with` block."""

    def __init__(self, ggml: Ggml) -> None:
        super().__init__()
        self._ggml = ggml
        self._context = self._new_context()

    def tensor(self, array: NDArray[Any]) -> Any:
        """A copy of a float32, float16 or int32 array."""
        format = {"float32": "F32", "float16": "F16", "int32": "I32"}[array.dtype.name]
        return self._fill(
            self._allocate(format, array.shape, "ggml_backend_cpu_buffer_type"), array
        )

    def weights(self, blocks: NDArray[np.uint8], format: str, shape: Sequence[int]) -> Any:
        """GGUF blocks, in a repack buffer if that has a kernel for them."""
        tensor = self._allocate(format, shape, "_Z35ggml_backend_cpu_repack_buffer_typev")
        if not _Tensor.from_address(tensor.value).extra:
            tensor = self._allocate(format, shape, "ggml_backend_cpu_buffer_type")
        return self._fill(tensor, blocks)

    def op(self, name: str, *arguments: object) -> Any:
        """The result of `ggml_<name>(context, *arguments)`."""
        return self._ggml.call(f"ggml_{name}", self._context, *arguments)

    def compile(self, *outputs: Any) -> Callable[[], object]:
        """A function that computes the outputs, with all planning and allocation done already."""
        call = self._ggml.call
        graph = self.op("new_graph")
        for output in outputs:
            call("ggml_build_forward_expand", graph, output, result=None)
        self._back(self._context, "ggml_backend_cpu_buffer_type")
        plan = call("ggml_graph_plan", graph, self._ggml.threads, self._ggml.pool, result=_Plan)
        plan.work = np.zeros(plan.work_size + 64, np.uint8)
        plan.work_data = plan.work.ctypes.data + -plan.work.ctypes.data % 64
        return partial(self._ggml.function("ggml_graph_compute", c_int), graph, ctypes.byref(plan))

    def read(self, tensor: Any) -> NDArray[np.float32]:
        """A contiguous float32 tensor, with four dimensions in NumPy's order."""
        values = np.empty(_Tensor.from_address(tensor.value).sizes[::-1], np.float32)
        self._ggml.call("ggml_backend_tensor_get", tensor, values, 0, values.nbytes, result=None)
        return values

    def _new_context(self) -> Any:
        context = self._ggml.call("ggml_init", _InitParams(1 << 23, None, True))
        self.callback(self._ggml.call, "ggml_free", context, result=None)
        return context

    def _back(self, context: Any, buffer_type: str) -> None:
        call = self._ggml.call
        buffer = call("ggml_backend_alloc_ctx_tensors_from_buft", context, call(buffer_type))
        self.callback(call, "ggml_backend_buffer_free", buffer, result=None)

    def _allocate(self, format: str, shape: Sequence[int], buffer_type: str) -> Any:
        context, sizes = self._new_context(), np.array(shape[::-1], np.int64)
        kind = gguf.GGMLQuantizationType[format]
        tensor = self._ggml.call("ggml_new_tensor", context, kind, len(sizes), sizes)
        self._back(context, buffer_type)
        return tensor

    def _fill(self, tensor: Any, array: NDArray[Any]) -> Any:
        data = np.ascontiguousarray(array)
        self._ggml.call("ggml_backend_tensor_set", tensor, data, 0, data.nbytes, result=None)
        return tensor
