from ascops_loss._pointwise.benchmarks import for_function

CASES, SWEEP, scaled = for_function("mse_loss", with_gradient=True)
