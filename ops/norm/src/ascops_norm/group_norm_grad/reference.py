from ascops import Array
from ascops_norm.group_norm_v2.reference import grouped, ungrouped
from ascops_norm.layer_norm_grad_v3.reference import gradients


def reference(
    dy: Array,
    mean: Array,
    rstd: Array,
    x: Array,
    gamma: Array,
    *,
    num_groups: int,
    format: str,
    bound: bool = False,
) -> tuple[Array, ...]:
    tensors = (
        *(grouped(each, num_groups, format) for each in (dy, x)),
        *(each[..., None, None] for each in (rstd, mean)),
        gamma.reshape(num_groups, -1, 1),
    )
    dx, dgamma, dbeta = gradients(tensors, (2, 3), (0, 3), bound)
    return ungrouped(dx, x.shape, format), dgamma.ravel(), dbeta.ravel()
