from ascops_loss._pointwise.benchmarks import for_function

CASES, SWEEP, scaled = for_function("l1_loss", with_gradient=True)
