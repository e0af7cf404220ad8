from ascops_loss._pointwise.autograd import register
from ascops_loss.l1_loss_grad.definition import L1LossGrad

register("lp_loss", "l1_loss_grad", L1LossGrad)
