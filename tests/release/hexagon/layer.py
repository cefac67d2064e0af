"""Runs one layer of the example model on the DSP and on the CPU, under the phone's Python."""

import json
from pathlib import Path

import llama
import numpy as np
import random_model

import edgequant

random_model.LAYERS = random_model.CONFIG["num_hidden_layers"] = 1
random_model.write_random_model(Path("model.gguf"))


def generate(path):
    edgequant.use_path(path)
    model = llama.Llama(Path("model.gguf"), context=16)
    logits = np.stack([model.feed([5, 17, 200]), model.feed([9])])
    return logits, model.recorded(3).operators.steps()


(found, steps), (expected, _) = generate("hexagon"), generate("neon-dotprod")
report = {
    "error": float(abs(found - expected).max() / abs(expected).max()),
    "on the DSP": sorted({step.operator for step in steps if step.ran_on == "hexagon"}),
    "on the CPU": [step.operator for step in steps if step.ran_on != "hexagon"],
}
print(json.dumps(report))
