from ascops import Array
from ascops_random._shared.reference import standard_normals


def reference(shape: Array, key: Array, counter: Array, alg: Array) -> tuple[Array]:
    return (standard_normals(shape, key, counter),)
