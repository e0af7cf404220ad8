from ascops import Array
from ascops_norm.clip_by_total_norm.definition import ClipByTotalNorm
from ascops_norm.lp_norm_v2.definition import LpNormV2
from ascops_norm.lp_norm_v2_grad.definition import LpNormV2Grad

CLIP_BY_TOTAL_NORM, LP_NORM, LP_NORM_GRAD = ClipByTotalNorm(), LpNormV2(), LpNormV2Grad()


def lp_norm(
    x: Array, p: float = 2.0, *, axes: tuple[int, ...] = (), keepdim: bool = False
) -> Array:
    """sum(|x|^p)^(1/p) over the last `axes`, by default all. `p` may be 0 or infinite."""
    return LP_NORM(x, p=p, axes=axes, keepdim=keepdim, epsilon=0.0)[0]


def lp_norm_grad(
    dy: Array, x: Array, p: float = 2.0, *, axes: tuple[int, ...] = (), keepdim: bool = False
) -> Array:
    """The gradient for `x` of `lp_norm` with the same arguments."""
    return LP_NORM_GRAD(dy, x, p=p, axes=axes, keepdim=keepdim, epsilon=0.0)[0]


def clip_by_total_norm(x: Array, total_norm: Array, max_norm: float) -> None:
    """x *= min(max_norm / (total_norm + 1e-6), 1), in place. `total_norm` is one float32."""
    CLIP_BY_TOTAL_NORM(x, total_norm, max_norm=max_norm)
