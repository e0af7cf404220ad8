from ascops_loss._pointwise.autograd import register
from ascops_loss.binary_cross_entropy_grad.definition import BinaryCrossEntropyGrad

register("binary_cross_entropy", "binary_cross_entropy_grad", BinaryCrossEntropyGrad)
