from ascops import Array
from ascops_norm.bn_infer.definition import BNInfer

BN_INFER = BNInfer()


def bn_infer(
    x: Array,
    scale: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float,
    format: str = "ND",
    out: Array | None = None,
) -> Array:
    """(x - mean) * scale / sqrt(variance + epsilon) + offset, for each channel.

    `format` is ND (channels on axis 1), NCHW, NCDHW, NHWC, NDHWC or NC1HWC0. `out` may be `x`.
    """
    return BN_INFER(x, scale, offset, mean, variance, epsilon=epsilon, format=format, out=(out,))[0]
