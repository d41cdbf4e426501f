#!/usr/bin/env python3
"""Checks the program against files that NumPy writes and reads. Usage: numpy_files.py ISOKERN"""

import itertools
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

PROGRAM = sys.argv.pop()
TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def isokern(*words):
    return subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, check=False)


class NumpyFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def saved(self, name, array, version=None):
        with open(self.folder / name, "wb") as file:
            np.lib.format.write_array(file, array, version)
        return self.folder / name

    def test_every_type_order_and_version_has_the_same_values(self):
        versions = itertools.cycle([(1, 0), (2, 0), (3, 0)])
        for code, byte_order, order in itertools.product(TYPES, "<>", "CF"):
            values = np.arange(24).reshape(2, 3, 4) * 5 - (0 if code[0] in "?u" else 9)
            values = values * (1 + 2j) if code[0] == "c" else values % 3 if code == "?" else values
            given = values.astype(byte_order + code, order=order)
            plain = self.saved("plain.npy", np.array(given.tolist()) + 0.0)
            outcome = isokern(
                "compare", self.saved("a.npy", given, next(versions)), plain, "--abs", 0
            )
            self.assertEqual(outcome.returncode, 0, f"{byte_order}{code} {order}: {outcome}")
        self.assertEqual(isokern("compare", self.saved("a.npy", given + 1), plain).returncode, 1)

    def test_other_contents_are_refused_by_name(self):
        np.savez(self.folder / "many.npz", a=np.zeros(2))
        for file, cause in [
            (self.folder / "many.npz", ".npz archive"),
            (self.saved("objects.npy", np.array([None, 1])), "object array"),
            (self.saved("records.npy", np.zeros(2, [("x", "f4")])), "structured array"),
            (self.saved("text.npy", np.array(["a"])), "type '<U1'"),
            (self.saved("dates.npy", np.zeros(2, "M8[s]")), "type '<M8[s]'"),
        ]:
            outcome = isokern("compare", file, file)
            self.assertEqual(outcome.returncode, 2)
            self.assertIn(f"{file}: ", outcome.stderr)
            self.assertIn(cause, outcome.stderr)

    def test_numpy_reads_results_and_floats_are_not_made_of_what_they_cannot_hold(self):
        image = self.saved("image.npy", np.asfortranarray(np.full((3, 5), 2, ">i2")))
        out = self.folder / "out.npy"
        call = ["smooth", image, out, "--overwrite", "--counts", 1, "--max-radius", 1, "--exposure"]
        self.assertEqual(isokern(*call, self.saved("e.npy", np.full((3, 5), 4.0))).returncode, 0)
        np.testing.assert_array_equal(np.load(out), np.full((3, 5), 0.5, "f4"))
        for value in (1e-60, 1e60):
            outcome = isokern(*call, self.saved("e.npy", np.full((3, 5), value)))
            self.assertIn(f"e.npy: holds {value}; expected values that float32", outcome.stderr)


if __name__ == "__main__":
    info = isokern("info")
    if "no GPU" in info.stderr or "libcuda.so.1" in info.stderr:
        print("skipped: no GPU")
    else:
        unittest.main()
