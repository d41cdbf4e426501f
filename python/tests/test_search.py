import pickle

import isokern
import numpy as np
import pytest


@pytest.fixture
def vectors(rng):
    return rng.normal(size=(3001, 45)).astype(np.float32)


@pytest.mark.parametrize("metric", ["l2", "inner_product", "cosine"])
def test_ids_equal_those_of_faiss(vectors, rng, metric):
    faiss = pytest.importorskip("faiss")
    queries = rng.normal(size=(33, 45)).astype(np.float32)
    index = isokern.VectorIndex(45, metric)
    index.add(vectors)
    scores, ids = index.search(queries, k=10)
    if metric == "cosine":
        faiss.normalize_L2(vectors)
        faiss.normalize_L2(queries)
    flat = faiss.IndexFlatL2(45) if metric == "l2" else faiss.IndexFlatIP(45)
    flat.add(vectors)
    their_scores, their_ids = flat.search(queries, 10)
    assert (ids == their_ids).all()
    np.testing.assert_allclose(scores, their_scores, rtol=1e-5)


def test_results_keep_the_kind_and_whole_ids(kind, vectors):
    index = isokern.VectorIndex(45)
    index.add(kind.make(vectors), ids=2**40 + np.arange(3001))
    queries = kind.make(vectors[::500] + 0.01)
    scores, ids = index.search(queries, 5)
    beyond = index.search_beyond(queries, 1.0)
    every = index.score(queries)
    assert all(map(kind.holds, (scores, ids, every, *beyond)))
    exact = ((kind.to_numpy(queries).astype(float)[:, None] - vectors) ** 2).sum(-1)
    assert (kind.to_numpy(ids) == 2**40 + exact.argsort()[:, :5]).all()
    assert (kind.to_numpy(beyond[2]) == 2**40 + np.arange(0, 3001, 500)).all()
    assert (kind.to_numpy(index.search(queries[1], 5)[1]) == kind.to_numpy(ids)[1]).all()
    np.testing.assert_allclose(kind.to_numpy(every), exact, rtol=1e-6)


def test_filters_and_removal(vectors):
    index = isokern.VectorIndex(45)
    index.add(vectors)
    assert index.search(vectors[7], 3, allowed={9, 7})[1].tolist() == [7, 9, -1]
    assert index.search(vectors[7], 1, allowed=np.arange(3001) == 8)[1].tolist() == [8]
    assert index.search(vectors[7], 1, allowed=[])[1].tolist() == [-1]
    assert (index.remove([7, 5000]), len(index)) == (1, 3000)
    assert 7 not in index.search(vectors[7], 10)[1]


@pytest.mark.parametrize("variances", ["isotropic", "diagonal"])
def test_overlaps_follow_the_formula(rng, variances):
    means, weights = rng.normal(size=(500, 6)), rng.normal(size=500)
    spreads = rng.uniform(0.1, 2, (500, 6) if variances == "diagonal" else 500)
    index = isokern.GaussianIndex(6, variances, dtype=np.float64)
    index.add(means, spreads, weights)
    both = spreads.reshape(500, -1) + np.full(6, 0.3)
    exact = weights - ((means - means[3]) ** 2 / both + np.log(2 * np.pi * both)).sum(1) / 2
    for variance in (0.3, np.full(6, 0.3)):
        scores, ids = index.search(means[3], variance, k=20)
        assert (ids == (-exact).argsort()[:20]).all()
        np.testing.assert_allclose(scores, exact[ids], rtol=1e-12)
    assert index.search(means[3], spreads[3], 1, score="kl")[0][0] >= weights[3] - 1e-12
    copy = pickle.loads(pickle.dumps(index))
    assert repr(copy) == repr(index)
    assert (copy.score(means[:2], 0.3) == index.score(means[:2], 0.3)).all()


def test_files_pass_to_the_command_and_back(command, vectors):
    np.save("vectors.npy", vectors)
    np.save("queries.npy", vectors[:4] + 1)
    command("index theirs --vectors vectors.npy --metric cosine")
    index = isokern.load("theirs")
    assert (index.metric, index.dtype, len(index)) == ("cosine", np.float32, 3001)
    index.add(vectors[:4] + 1, ids=[-5, 10**12, 4000, 5000])
    index.save("ours")
    found = command("search ours --vectors queries.npy -k 3")["ids"]
    assert found == index.search(vectors[:4] + 1, 3)[1].tolist()
    assert [row[0] for row in found] == [-5, 10**12, 4000, 5000]


def test_bad_input_changes_nothing(vectors, tmp_path):
    index = isokern.VectorIndex(45)
    index.add(vectors[:5])
    vectors[1000, 2] = np.nan
    (tmp_path / "notes").write_text("no index")
    for call, error, words in [
        (lambda: index.add(vectors), ValueError, "1000"),
        (lambda: index.add(vectors[:, :3]), ValueError, "rows of 45"),
        (lambda: index.add(vectors[:1], ids=[3]), ValueError, "3"),
        (lambda: index.add(vectors[:1], ids=[7.5]), TypeError, "integers"),
        (lambda: index.add(vectors[:1], ids=[2**63]), ValueError, r"2\*\*63"),
        (lambda: index.search(vectors[0], 0), ValueError, "k is 0"),
        (lambda: index.reserve(2**32 - 100), MemoryError, "memory"),
        (lambda: index.save(tmp_path / "no" / "folder"), OSError, "folder"),
        (lambda: isokern.load(tmp_path / "nothing"), FileNotFoundError, "nothing"),
        (lambda: isokern.load(tmp_path / "notes"), OSError, "neither"),
        (lambda: isokern.VectorIndex(0), ValueError, "dimension"),
        (lambda: isokern.VectorIndex(3, "manhattan"), ValueError, "'cosine'"),
        (lambda: isokern.VectorIndex(3, dtype=int), TypeError, "float32"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert len(index) == 5


def test_an_interrupted_save_keeps_the_old_file(vectors, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    index = isokern.VectorIndex(45)
    index.save(tmp_path / "file")
    index.add(vectors)
    with pytest.raises(KeyboardInterrupt):
        index.save(tmp_path / "file", progress=interrupt)
    assert [len(isokern.load(file)) for file in tmp_path.iterdir()] == [0]
