import numpy as np

from ascops import FLOAT32, ArgumentError, Attr, DType, KernelSource, Plan, Platform, TensorDesc
from ascops_random._shared.floats import finfo
from ascops_random._shared.sampler import SamplerWithAlg, plan

_SOURCE = KernelSource(__file__)


class StatelessRandomUniformV2(SamplerWithAlg):
    """y = uniforms in [minval, maxval) from Philox4x32-10, each fixed by key, counter and position.

    The inputs are those of StatelessRandomNormalV2. As in TensorFlow, a uniform has as many random
    bits as the mantissa of `dtype`; with `wide` it has float32's 23, and is then rounded. The
    bounds are rounded to `dtype`, and no value equals `maxval` unless `minval` does.
    """

    attrs = (
        *SamplerWithAlg.attrs,
        Attr("minval", float, default=0.0),
        Attr("maxval", float, default=1.0),
        Attr("wide", bool, default=False),
    )

    def tiling(
        self,
        shape: TensorDesc,
        *_: TensorDesc,
        platform: Platform,
        dtype: DType,
        minval: float,
        maxval: float,
        wide: bool,
    ) -> Plan:
        span, largest = maxval - minval, float(finfo(dtype).max)
        if span < 0 or max(-minval, maxval, span) > largest:
            raise ArgumentError(
                f"the bounds must be in order, and they and their distance must be finite in "
                f"{dtype}: they are {minval} and {maxval}"
            )
        least, end = np.array([minval, maxval], FLOAT32).astype(dtype)
        bits = int(finfo(FLOAT32 if wide else dtype).nmant)
        return plan(
            _SOURCE,
            "stateless_random_uniform_v2",
            (dtype,),
            TensorDesc(shape.values or (), dtype),
            platform,
            bits=2**bits - 1,
            unit=2.0**-bits,
            low=minval,
            span=span,
            most=float(np.nextafter(end, least)),
        )
