from ascops_loss._pointwise.benchmarks import for_function

CASES, SWEEP, scaled = for_function("binary_cross_entropy_with_logits", with_gradient=True)
