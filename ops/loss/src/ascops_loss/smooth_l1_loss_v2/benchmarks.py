from ascops_loss._pointwise.benchmarks import for_function

CASES, SWEEP, scaled = for_function("smooth_l1_loss")
