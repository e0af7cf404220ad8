"""For shape rules: -1 is compatible with any size, (-2,) with any shape, and a known size wins."""

from collections.abc import Sequence

from ascops._errors import ShapeError, either
from ascops._tensors import UNKNOWN_RANK, Shape

__all__ = ["UNKNOWN", "UNKNOWN_RANK", "merge", "same", "same_members", "with_rank"]

UNKNOWN = -1


def merge(a: Shape, b: Shape) -> Shape | None:
    """All that is known of a shape that is both `a` and `b`; None if none can be."""
    if UNKNOWN_RANK in (a, b):
        return b if a == UNKNOWN_RANK else a
    if len(a) != len(b) or any(p != q and UNKNOWN not in (p, q) for p, q in zip(a, b, strict=True)):
        return None
    return tuple(map(max, a, b))


def same(**shapes: Shape | None) -> Shape:
    """The one shape of these named tensors. Absent ones do not count."""
    common = UNKNOWN_RANK
    earlier: list[tuple[str, Shape]] = []
    for name, shape in shapes.items():
        if shape is None:
            continue
        for other, known in earlier:
            if merge(known, shape) is None:
                raise ShapeError(
                    f"{name} must have the shape of {other}: {name} is {shape}, {other} is {known}"
                )
        earlier.append((name, shape))
        common = merge(common, shape) or ()
    return common


def same_members(**lists: Sequence[Shape] | None) -> tuple[Shape, ...]:
    """The shapes of these named lists, which must agree member by member, as in `same`."""
    present = {name: shapes for name, shapes in lists.items() if shapes is not None}
    first, model = next(iter(present.items()))
    for name, shapes in present.items():
        if len(shapes) != len(model):
            raise ShapeError(
                f"{name} must have as many tensors as {first}: "
                f"{name} has {len(shapes)}, {first} has {len(model)}"
            )
    return tuple(
        same(**{f"{name}[{i}]": shapes[i] for name, shapes in present.items()})
        for i in range(len(model))
    )


def with_rank(name: str, shape: Shape, *ranks: int) -> Shape:
    """`shape`, which must have one of these ranks. With one rank, (-2,) becomes unknown sizes."""
    if shape == UNKNOWN_RANK:
        return (UNKNOWN,) * ranks[0] if len(ranks) == 1 else shape
    if len(shape) not in ranks:
        raise ShapeError(f"{name} must have rank {either(ranks)}: {name} is {shape}")
    return shape
