from ascops_loss._pointwise.autograd import register
from ascops_loss.smooth_l1_loss_grad_v2.definition import SmoothL1LossGradV2

register("smooth_l1_loss_v2", "smooth_l1_loss_grad_v2", SmoothL1LossGradV2)
