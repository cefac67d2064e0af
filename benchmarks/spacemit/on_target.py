"""Save a model's logits after a prompt and after one more token: on_target.py MODEL OUT."""

import sys
from pathlib import Path

import numpy as np
from llama import Llama

import edgequant

model = Llama(Path(sys.argv[1]), context=8)
np.save(sys.argv[2], [model.feed([260, 28, 282]), model.feed([28])])
print(edgequant.current_path())
