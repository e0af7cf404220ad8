from ascops_loss._shared.cross_entropy_autograd import register

register("soft_cross_entropy", "soft_cross_entropy", differentiable=2)
