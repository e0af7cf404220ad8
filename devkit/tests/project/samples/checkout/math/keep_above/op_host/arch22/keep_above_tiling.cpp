#error "the 910B's tiling is not written yet"
