"""Times scikit-learn's MLPClassifier at its defaults, on scaled numbers and one-hot text.

Usage: sklearn_fit.py TABLE.csv. Prints the median time in milliseconds.
"""

import statistics
import sys
import timeit

import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale


def main() -> None:
    table = pd.read_csv(sys.argv[1])
    inputs = table.iloc[:, :-1].copy()
    numbers = inputs.select_dtypes("number").columns
    inputs[numbers] = scale(inputs[numbers].fillna(inputs[numbers].median()))
    encoded = pd.get_dummies(inputs, dtype=float).to_numpy()

    def fit() -> None:
        MLPClassifier(random_state=0).fit(encoded, table.iloc[:, -1])

    print(1000 * statistics.median(timeit.repeat(fit, number=1, repeat=3)))


if __name__ == "__main__":
    main()
