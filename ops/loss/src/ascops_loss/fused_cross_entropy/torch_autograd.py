from ascops_loss._shared.cross_entropy_autograd import register

register("fused_cross_entropy", "fused_cross_entropy")
