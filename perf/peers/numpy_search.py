"""Times an exact search in NumPy: a product, the overlap score, and argpartition.

Usage: numpy_search.py ITEMS DIMENSION QUERIES K. Prints the median time in milliseconds.
"""

import statistics
import sys
import timeit

import numpy as np
from numpy.typing import NDArray


def main() -> None:
    items, dimension, queries, k = (int(word) for word in sys.argv[1:])
    random = np.random.default_rng(1)
    means = random.random((items, dimension), dtype=np.float32)
    variances = random.uniform(0.5, 1, items).astype(np.float32)
    log_weights = random.uniform(-5, 0, items).astype(np.float32)
    squares = (means * means).sum(axis=1)
    query_means = random.random((queries, dimension), dtype=np.float32)
    query_variances = random.uniform(0.5, 1, (queries, 1)).astype(np.float32)

    def search() -> NDArray[np.intp]:
        query_squares = (query_means * query_means).sum(axis=1, keepdims=True)
        distances = query_squares + squares - 2 * (query_means @ means.T)
        s = query_variances + variances
        scores = log_weights - distances / (2 * s) - dimension / 2 * np.log(2 * np.pi * s)
        best = np.argpartition(scores, -k, axis=1)[:, -k:]
        order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1)
        return np.take_along_axis(best, order, axis=1)

    search()
    print(1000 * statistics.median(timeit.repeat(search, number=1, repeat=9)))


if __name__ == "__main__":
    main()
