from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.batch_norm_v3.cases import images
from ascops_norm.group_norm_v2.reference import grouped, ungrouped
from ascops_norm.layer_norm_v4.cases import bounds, elements, epsilon


def draw(d: Draw) -> Case:
    channels = d.size(d.choice((8, 300, d.budget)))
    groups = d.shape(channels, 2)[d.chance()]
    shape, format = images(d, channels, d.size(max(4, d.budget // channels)))
    x = elements(d, (0, *shape[1:]) if d.chance(0.03) else shape, d.dtype())
    gamma, beta = d.floats((2, channels), d.dtype())
    return Case(x, gamma, beta, num_groups=groups, eps=epsilon(d), format=format)


def allowances(
    x: Array, *parameters: Array, num_groups: int, eps: float, format: str
) -> dict[str, Allowance]:
    gamma, beta = (each.reshape(num_groups, -1, 1) for each in parameters)
    y, mean, rstd = bounds(grouped(x, num_groups, format), (2, 3), eps, gamma, beta)
    sizes = {"y": ungrouped(y, x.shape, format), "mean": mean[..., 0, 0], "rstd": rstd[..., 0, 0]}
    return {name: Cancellation(size) for name, size in sizes.items()}
