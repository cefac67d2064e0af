"""A model's operators. Each runs at once or, inside `with record()`, joins a list.

Arrays have up to four dimensions and results are float32. `out` takes the result instead of a new
array, and `threads` limits the threads of a direct call.
"""

from ._elementwise import FUNCTIONS, add, div, glu, mul, scale, sub, unary
from ._list import OperatorList, Step, record
from ._moving import add_id, concat, copy, get_rows, set_rows
from ._result import Result
from ._rows import l2_norm, layer_norm, matmul, rms_norm, rope, softmax
from ._sequences import attention, delta_net, ssm_conv

__all__ = [
    "FUNCTIONS",
    "OperatorList",
    "Result",
    "Step",
    "add",
    "add_id",
    "attention",
    "concat",
    "copy",
    "delta_net",
    "div",
    "get_rows",
    "glu",
    "l2_norm",
    "layer_norm",
    "matmul",
    "mul",
    "record",
    "rms_norm",
    "rope",
    "scale",
    "set_rows",
    "softmax",
    "ssm_conv",
    "sub",
    "unary",
]
