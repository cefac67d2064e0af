"""Print llama.cpp's most likely continuation: continue_text.py MODEL PROMPT TOKENS."""

import sys
from itertools import islice

from llama_cpp import Llama

path, prompt, count = sys.argv[1:]
model = Llama(path, n_ctx=32, n_threads=1, n_threads_batch=1, verbose=False)
tokens = list(islice(model.generate(model.tokenize(prompt.encode()), temp=0), int(count)))
print("tokens:", *tokens)
print("text:", prompt + model.detokenize(tokens).decode())
