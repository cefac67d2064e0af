"""Continue token ids with the likeliest ones, and print them and the kernels that ran, as JSON.

It needs no tokenizer, which a board may lack.
"""

import argparse
import json
from pathlib import Path

from llama import Llama

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("ids", type=int, nargs="+")
    parser.add_argument("--tokens", type=int, default=4, help="how many to produce")
    args = parser.parse_args()
    try:
        model = Llama(args.model, context=len(args.ids) + args.tokens)
        reply: list[int] = []
        for _ in range(args.tokens):
            reply.append(int(model.feed(reply[-1:] or args.ids).argmax()))
    except (OSError, ValueError, IndexError, OverflowError) as error:
        parser.error(str(error))
    steps = model.recorded(len(args.ids)).operators.steps()
    print(json.dumps({"tokens": reply, "kernels": list(dict.fromkeys(steps))}))
