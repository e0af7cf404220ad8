"""The rules and launches that the weighted cross entropies share."""

from dataclasses import dataclass, field
from typing import Any

from ascops import (
    FLOAT32,
    ArgumentError,
    Attr,
    DType,
    Input,
    KernelSource,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
    drivers,
)
from ascops.shapes import UNKNOWN_RANK, merge, with_rank
from ascops_loss._shared.labels import merge_rows
from ascops_loss._shared.nll import is_one_element
from ascops_loss._shared.reduction import reduce_rows
from ascops_loss.sparse_softmax_cross_entropy_with_logits import definition as sparse

LABELS = Input("target", ("int64", "int32"))
SMOOTHING = Attr("label_smoothing", float, default=0.0, minimum=0)
VARIANTS = ("empty", "short_rows", "whole_rows", "split_rows")


def kernels_of(folder: str) -> KernelSource:
    return KernelSource(KernelSource(__file__).path.parents[1] / folder / "definition.py")


def merge_shapes(
    name: str, x: Shape, labels: Shape, weight: Shape | None, smoothing: float
) -> tuple[Shape, Shape]:
    """All that is known of the shape of x, whose classes are last, and of its rows'."""
    if smoothing > 1:
        raise ArgumentError(f"label_smoothing must be at most 1: label_smoothing is {smoothing}")
    classes = None if weight is None else with_rank("weight", weight, 1)
    rows = merge_rows(name, x, "target", labels)
    if x == UNKNOWN_RANK:
        return x, rows
    if (classes := merge(x[-1:], classes or x[-1:])) is None:
        raise ShapeError(
            f"weight must have an element for each class: weight is {weight}, {name} is {x}"
        )
    return rows + classes, rows


def loss_shape(rows: Shape, grad_loss: Shape | None, reduction: str) -> Shape:
    shape = rows if reduction == "none" else ()
    if not (grad_loss is None or is_one_element(grad_loss) or merge(shape, grad_loss) is not None):
        raise ShapeError(
            f"grad_loss must be one number, or have the shape of the loss: "
            f"grad_loss is {grad_loss}, the loss is {shape}"
        )
    return shape


@dataclass
class Steps:
    """Collects the launches for an `input`, a `target`, a `weight` and a `grad_loss`."""

    x: TensorDesc
    platform: Platform
    reduction: str
    parts: list[Plan] = field(default_factory=list)
    scratch: dict[str, TensorDesc] = field(default_factory=dict)
    variant: str = "empty"

    def __post_init__(self) -> None:
        self.classes = self.x.shape[-1]
        self.rows = self.x.size // self.classes

    def share_weights(self, weight: TensorDesc | None) -> None:
        """Each class's weight, or 1, as a float in `shares`."""
        self._map("class_weights", (weight.dtype if weight else FLOAT32,), self.classes, {})
        self.reserve(self.classes, "shares")
        self.reserve(1, "share_sum")

    def weigh_labels(self, target: TensorDesc, ignore_index: int) -> None:
        """Each row's `weights` and `kept`, and their `weight_sum`."""
        fields = {"classes": self.classes, "label_bytes": target.dtype.itemsize}
        names = {"shares": self._shares()}
        self._map("label_weights", (), self.rows, names, ignore_index=ignore_index, **fields)
        self.reserve(self.rows, "weights", "kept")
        self.reserve(1, "weight_sum")

    def scale_rows(self, grad_loss: TensorDesc | None, *, weighs: bool) -> None:
        """Each row's `scale`: its part of grad_loss, times its label's weight if it `weighs`."""
        labelled, mean = "kept" in self.scratch, self.reduction == "mean"
        each = grad_loss is not None and grad_loss.size != 1
        names = {
            "grad": None if each else "grad_loss",
            "grads": "grad_loss" if each else None,
            "weights": "weights" if weighs else None,
            "kept": "kept" if labelled else None,
            "weight_sum": "weight_sum" if labelled and mean else None,
        }
        factor = 1 / max(self.rows, 1) if mean and not labelled else 1.0
        dtype = grad_loss.dtype if grad_loss else FLOAT32
        self._map("row_scales", (dtype,), self.rows, names, factor=factor)
        self.reserve(self.rows, "scale")

    def plain(self, target: TensorDesc, ignore_index: int, /, **names: str | None) -> None:
        rows = sparse.plan(self.x, target, self.platform, ignore_index)
        given = {"features": "input", "labels": "target", "loss": None, "backprop": "x_grad"}
        self.add_rows(rows, weight=self._shares(), **given, **names)

    def smoothed(
        self,
        target: TensorDesc,
        ignore_index: int,
        smoothing: float,
        *,
        y: str = "x_grad",
        loss: bool,
    ) -> None:
        """`y` may be "log_prob" too."""
        spreads = loss and smoothing > 0
        rows = drivers.rows(
            kernels_of("cross_entropy_loss"),
            "smoothed_cross_entropy",
            (self.x.dtype,),
            (self.rows, self.classes),
            self.platform,
            reductions=2 + spreads + (y == "log_prob"),
            labelled=True,
            # An ignored row has log-probabilities too, so then no label that occurs is blanked.
            blanked=-1 - (ignore_index == -1) if y == "log_prob" else ignore_index,
            label_bytes=target.dtype.itemsize,
            hard=1 - smoothing,
            even=smoothing / self.classes,
            gives_log_prob=y == "log_prob",
            spreads=spreads,
        )
        self.add_rows(rows, y=y, **({} if loss else {"losses": None}))

    def add_rows(self, rows: Plan, /, **names: str | None) -> None:
        self.variant = rows.variant
        self.parts.append(rows.bind(**({} if "scale" in self.scratch else {"scale": None}) | names))

    def reserve(self, count: int, *names: str) -> None:
        self.scratch |= dict.fromkeys(names, TensorDesc((count,), FLOAT32))

    def plan(self, loss: DType | None) -> Plan:
        """With the rows' `losses` reduced to a `loss` of that dtype, if there is one."""
        if loss is not None:
            self.reserve(self.rows, "losses", "weights")
            self.parts += reduce_rows(self.rows, loss, self.reduction, self.platform)
        return Plan.chain(self.variant, *self.parts, scratch=self.scratch)

    def _shares(self) -> str:
        return "shares" if "shares" in self.scratch else "weight"

    def _map(
        self, entry: str, types: tuple[DType, ...], count: int, names: Any, **fields: Any
    ) -> None:
        source = kernels_of("fused_cross_entropy")
        plan = drivers.elementwise(source, entry, types, count, self.platform, **fields)
        self.parts.append(plan.bind(**names))
