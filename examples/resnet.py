"""Run ResNet-18 with our layers swapped in, beside the stock model."""

import torch
from transformers import AutoModelForImageClassification

from ascops.torch import swap


def load_model():
    return AutoModelForImageClassification.from_pretrained("microsoft/resnet-18")


def images():
    """Smooth random colours, which need no download."""
    coarse = torch.randn(4, 3, 14, 14, generator=torch.Generator().manual_seed(0))
    return torch.nn.functional.interpolate(coarse, size=224, mode="bicubic")


if __name__ == "__main__":
    model = load_model().requires_grad_(False)
    expected = model(images()).logits
    print(swap(model))
    logits = model(images()).logits
    print(f"classes: stock {expected.argmax(1).tolist()}, ascops {logits.argmax(1).tolist()}")
    print(
        f"logits up to {expected.abs().max():.1f} differ by {(logits - expected).abs().max():.1e}"
    )
