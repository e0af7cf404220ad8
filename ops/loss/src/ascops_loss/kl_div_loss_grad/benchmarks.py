from ascops_loss._pointwise.benchmarks import cases_and_sweep

CASES, SWEEP = cases_and_sweep("kl_div", with_gradient=True)
