from ascops import DType, KernelSource, Plan, Platform, TensorDesc
from ascops_random._shared.sampler import SamplerWithAlg, logs_bytes, plan

_SOURCE = KernelSource(__file__)


class StatelessRandomNormalV2(SamplerWithAlg):
    """y = standard normals from Philox4x32-10, each fixed by key, counter and its position.

    `shape` holds the sizes of `y`, and `key` one element. `counter` holds its low half and then its
    high half. `alg` is 1 (Philox) or 3 (automatic, also Philox).
    """

    def tiling(self, shape: TensorDesc, *_: TensorDesc, platform: Platform, dtype: DType) -> Plan:
        y = TensorDesc(shape.values or (), dtype)
        return plan(_SOURCE, "stateless_random_normal_v2", (dtype,), y, platform, logs_bytes)
