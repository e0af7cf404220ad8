def reference(totals, xs, biases):
    added = zip(totals, xs, biases or [0] * len(xs), strict=True)
    return [total.astype(float) + bias + x for total, x, bias in added], [2.0 * x for x in xs]
