"""The other spellings of an operator's name."""

import re


def snake_name(name: str) -> str:
    """CTCLossV2Grad becomes ctc_loss_v2_grad, and Conv2DV2 conv2d_v2."""
    name = re.sub(r"(?<=\d)D(?![a-z])", "d", name)
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def name_key(name: object) -> str:
    """RmsNorm and rms_norm are one name."""
    return name.replace("_", "").lower() if isinstance(name, str) else ""
