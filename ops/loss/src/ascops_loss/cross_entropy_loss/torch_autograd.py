from ascops_loss._shared.cross_entropy_autograd import register

# Not through CrossEntropyLossGrad: a 16-bit log_prob has too few digits.
register("cross_entropy_loss", "fused_cross_entropy")
