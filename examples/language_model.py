"""Run SmolLM2-135M on our RMS norm, beside the stock model."""

import copy

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.models.llama.modeling_llama import LlamaRMSNorm

from ascops_norm.torch import RMSNorm

NAME = "HuggingFaceTB/SmolLM2-135M"
PROMPT = "A compiler is a program that"


def load_model():
    return AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)


def load_tokenizer():
    return AutoTokenizer.from_pretrained(NAME)


def swap_norms(model):
    for name, old in list(model.named_modules()):
        if isinstance(old, LlamaRMSNorm):
            new = RMSNorm(old.weight.shape, eps=old.variance_epsilon)
            new.weight = old.weight
            model.set_submodule(name, new)
    return model


@torch.no_grad()
def logits_and_text(model):
    tokenizer = load_tokenizer()
    prompt = tokenizer(PROMPT, return_tensors="pt")
    tokens = model.generate(
        **prompt, max_new_tokens=32, do_sample=False, pad_token_id=tokenizer.eos_token_id
    )
    return model(tokens).logits, tokenizer.decode(tokens[0])


if __name__ == "__main__":
    stock = load_model()
    expected, stock_text = logits_and_text(stock)
    logits, text = logits_and_text(swap_norms(copy.deepcopy(stock)))
    print(f"stock:  {stock_text!r}\nascops: {text!r}")
    print(
        f"logits up to {expected.abs().max():.1f} differ by {(logits - expected).abs().max():.1e}"
    )
