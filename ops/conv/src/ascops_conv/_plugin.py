import ascops
from ascops_conv.deformable_offsets.definition import DeformableOffsets
from ascops_conv.deformable_offsets_grad.definition import DeformableOffsetsGrad

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [DeformableOffsets(), DeformableOffsetsGrad()]
