from ascops_loss._pointwise.autograd import register
from ascops_loss.kl_div_loss_grad.definition import KlDivLossGrad

register("kl_div_v2", "kl_div_loss_grad", KlDivLossGrad)
