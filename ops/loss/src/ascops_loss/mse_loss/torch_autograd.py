from ascops_loss._pointwise.autograd import register
from ascops_loss.mse_loss_grad.definition import MseLossGrad

register("mse_loss", "mse_loss_grad", MseLossGrad)
