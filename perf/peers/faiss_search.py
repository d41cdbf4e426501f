"""Times faiss-cpu's flat L2 index, both with and without its matrix product.

Usage: faiss_search.py ITEMS DIMENSION QUERIES K. Prints the better median time in milliseconds.
"""

import statistics
import sys
import timeit

import faiss
import numpy as np


def main() -> None:
    items, dimension, queries, k = (int(word) for word in sys.argv[1:])
    random = np.random.default_rng(1)
    index = faiss.IndexFlatL2(dimension)
    index.add(random.random((items, dimension), dtype=np.float32))
    asked = random.random((queries, dimension), dtype=np.float32)

    def median_seconds(blas_threshold: int) -> float:
        faiss.cvar.distance_compute_blas_threshold = blas_threshold
        return statistics.median(timeit.repeat(lambda: index.search(asked, k), number=1, repeat=5))

    print(1000 * min(median_seconds(threshold) for threshold in (0, 2**31 - 1)))


if __name__ == "__main__":
    main()
