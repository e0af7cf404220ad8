"""The test kit: generated cases, judged against an operator's reference by `stat_rel_err`."""

from ascops_devkit.testing._accuracy import Comparison, stat_rel_err
from ascops_devkit.testing._allowances import Allowance, Cancellation, Float32Run, NormalSamples
from ascops_devkit.testing._case import Case
from ascops_devkit.testing._draw import Draw
from ascops_devkit.testing._generate import unreached_variants
from ascops_devkit.testing._trial import assert_matches_reference

__all__ = [
    "Allowance",
    "Cancellation",
    "Case",
    "Comparison",
    "Draw",
    "Float32Run",
    "NormalSamples",
    "assert_matches_reference",
    "stat_rel_err",
    "unreached_variants",
]
