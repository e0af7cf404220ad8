"""Run SmolLM2-135M on our RMS norm, beside the stock model."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from ascops.torch import swap

NAME = "HuggingFaceTB/SmolLM2-135M"
PROMPT = "A compiler is a program that"


def load_model():
    return AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)


def load_tokenizer():
    return AutoTokenizer.from_pretrained(NAME)


@torch.no_grad()
def logits_and_text(model):
    tokenizer = load_tokenizer()
    prompt = tokenizer(PROMPT, return_tensors="pt")
    tokens = model.generate(
        **prompt, max_new_tokens=32, do_sample=False, pad_token_id=tokenizer.eos_token_id
    )
    return model(tokens).logits, tokenizer.decode(tokens[0])


if __name__ == "__main__":
    model = load_model()
    expected, stock_text = logits_and_text(model)
    print(swap(model))
    logits, text = logits_and_text(model)
    print(f"stock:  {stock_text!r}\nascops: {text!r}")
    print(
        f"logits up to {expected.abs().max():.1f} differ by {(logits - expected).abs().max():.1e}"
    )
