from ascops_devkit.testing import Case


def draw(d):
    shapes = d.shapes()
    totals, xs, biases = ([d.floats(shape, "f4", 1, 2) for shape in shapes] for _ in range(3))
    return Case(totals, xs, d.optional(biases), doubled=d.chance())
