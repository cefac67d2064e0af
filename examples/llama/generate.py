"""Answer a question with a model that convert.py wrote, always taking the likeliest token."""

import argparse
from pathlib import Path

from llama import Llama
from tokenizers import Tokenizer

CHAT = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"


def answer(model: Llama, question: str, most_tokens: int) -> str:
    settings = model.weights.metadata
    if "tokenizer.huggingface.json" not in settings:
        raise ValueError("the model has no tokenizer.huggingface.json; make it with convert.py")
    tokenizer = Tokenizer.from_str(settings["tokenizer.huggingface.json"]).compile()
    pending: list[int] = tokenizer.encode(CHAT.format(question)).ids
    reply: list[int] = []
    while len(reply) < most_tokens and settings["tokenizer.ggml.eos_token_id"] not in reply[-1:]:
        pending = [int(model.feed(pending).argmax())]
        reply += pending
    return str(tokenizer.decode(reply))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("question")
    parser.add_argument("--tokens", type=int, default=128, help="the most tokens to produce")
    args = parser.parse_args()
    try:
        print(answer(Llama(args.model), args.question, args.tokens))
    except (OSError, ValueError) as error:
        parser.error(str(error))
