import pickle

import isokern
import numpy as np
import pytest
from isokern import NetworkSetup, Trainer


@pytest.fixture
def rows(rng):
    inputs = rng.uniform(-1, 1, (600, 2)).astype(np.float32)
    return inputs, inputs[:, 0] * inputs[:, 1]


def test_every_kind_trains_to_the_same_bits(kind, rows):
    inputs, targets = rows
    setups = [NetworkSetup([2, 32, 1], seed=n, held_out=np.arange(n, 600, 5)) for n in range(3)]
    together = Trainer(kind.make(inputs), kind.make(targets), setups, batch=32, schedule_epochs=20)
    assert [status.stop for status in together.train(100)] == ["finished"] * 3
    alone = Trainer(inputs, targets, setups[2:], batch=32, schedule_epochs=20)
    alone.train(20)
    found = together.network(2).predict(kind.make(inputs))
    assert kind.holds(found)
    assert (kind.to_numpy(found) == alone.network().predict(inputs)).all()
    assert np.abs(kind.to_numpy(found)[:, 0] - targets).mean() < 0.03
    assert together.history(2)[:, 1].min() == together.statuses()[2].validation_error


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_mean_of_networks_saves_and_pickles(rows, tmp_path, dtype):
    inputs, classes = rows[0].astype(dtype), rows[1] > 0
    trainer = Trainer(
        inputs, classes, [NetworkSetup([2, 16, 2], loss="cross_entropy", seed=n) for n in (0, 1)]
    )
    trainer.train(60)
    network = trainer.network([0, 1])
    found = network.predict(inputs)
    assert found.dtype == dtype and (found.argmax(1) == classes).mean() > 0.9
    each = [trainer.network(n).predict(inputs) for n in (0, 1)]
    np.testing.assert_allclose(found, np.mean(each, 0), atol=1e-6)
    network.save(tmp_path / "model")
    for copy in (isokern.load(tmp_path / "model"), pickle.loads(pickle.dumps(network))):
        assert (copy.predict(inputs) == found).all()


def test_training_goes_on_exactly_after_an_interruption(rows):
    def interrupt(_):
        raise KeyboardInterrupt

    stopped, steady = (Trainer(*rows, [NetworkSetup([2, 8, 1])]) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        stopped.train(10**9, progress=interrupt)
    epochs = stopped.train(3)[0].epochs
    assert steady.train(epochs) == stopped.statuses()


def test_bad_input_is_named(rows):
    with pytest.raises(ValueError, match="has 3 inputs"):
        Trainer(*rows, [NetworkSetup([3, 1])])
    with pytest.raises(ValueError, match="'relu'"):
        Trainer(*rows, [NetworkSetup([2, 1], activation="step")])
    with pytest.raises(ValueError, match="targets"):
        Trainer(rows[0], np.full(600, np.nan), [NetworkSetup([2, 1])])
    with pytest.raises(IndexError):
        Trainer(*rows, [NetworkSetup([2, 1])]).network(1)
