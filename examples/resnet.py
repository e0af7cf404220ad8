"""Run ResNet-18 on our batch norm, beside the stock model."""

import copy

import torch
from transformers import AutoModelForImageClassification

from ascops_norm.torch import BatchNorm2d


def load_model():
    return AutoModelForImageClassification.from_pretrained("microsoft/resnet-18")


def swap_norms(model):
    for name, old in list(model.named_modules()):
        if isinstance(old, torch.nn.BatchNorm2d):
            new = BatchNorm2d(old.num_features, old.eps)
            new.load_state_dict(old.state_dict())
            model.set_submodule(name, new)
    return model.eval()


def images():
    """Smooth random colours, which need no download."""
    coarse = torch.randn(4, 3, 14, 14, generator=torch.Generator().manual_seed(0))
    return torch.nn.functional.interpolate(coarse, size=224, mode="bicubic")


if __name__ == "__main__":
    stock = load_model()
    with torch.no_grad():
        expected, logits = (m(images()).logits for m in (stock, swap_norms(copy.deepcopy(stock))))
    print(f"classes: stock {expected.argmax(1).tolist()}, ascops {logits.argmax(1).tolist()}")
    print(
        f"logits up to {expected.abs().max():.1f} differ by {(logits - expected).abs().max():.1e}"
    )
