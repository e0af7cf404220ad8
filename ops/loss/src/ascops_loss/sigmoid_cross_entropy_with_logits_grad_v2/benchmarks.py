from ascops_loss._pointwise.benchmarks import cases_and_sweep

CASES, SWEEP = cases_and_sweep("binary_cross_entropy_with_logits", with_gradient=True)
