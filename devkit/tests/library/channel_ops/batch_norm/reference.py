import numpy as np


def reference(x, weight, running_mean, *, format, epsilon):
    index = np.indices(x.shape, sparse=True)
    channel = index[1] * x.shape[4] + index[4] if format == "NC1HWC0" else index[format.index("C")]
    channel = np.broadcast_to(channel, x.shape)
    real = channel < weight.size
    channel, values = channel[real], x[real].astype(np.float64)

    def mean_of(terms):
        sums = np.bincount(channel, terms, weight.size)
        return sums / np.bincount(channel, minlength=weight.size)

    mean = mean_of(values)
    variance = mean_of((values - mean[channel]) ** 2)
    running_mean = 0.75 * running_mean.astype(np.float64) + 0.25 * mean
    y = np.zeros(x.shape)
    factor = weight.astype(np.float64) / np.sqrt(variance + epsilon)
    y[real] = (values - mean[channel]) * factor[channel] + running_mean[channel]
    return running_mean, y, mean, variance
