import pickle

import isokern
import numpy as np
import pandas as pd
import pytest
from isokern import Classifier, Regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

QUICK = {"hidden": (16,), "networks": 2, "updates": 400}
REPEATS_DIFFER = {"check_sample_weight_equivalence_on_dense_data": "batches draw rows, not weights"}


@parametrize_with_checks(
    [Classifier(**QUICK), Regressor(**QUICK)], expected_failed_checks=lambda _: REPEATS_DIFFER
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def shop(rng):
    """Its price needs every column, and its label the first two."""
    frame = pd.DataFrame(
        {
            "size": rng.integers(0, 1000, 400) / 8,
            "town": rng.choice(["Zürich", "bern", "Basel"], 400),
            "rooms": pd.array(rng.integers(1, 6, 400), "Int64"),
            "is_new": rng.random(400) < 0.5,
        }
    )
    label = np.where((frame["size"] > 60) ^ (frame["town"] == "bern"), "dear", "Fair")
    price = (
        frame["size"] + 50 * (frame["town"] == "bern") + 9 * frame["rooms"] + 20 * frame["is_new"]
    )
    frame.loc[::37, ["town", "rooms"]] = None
    return frame, pd.Series(label, name="label"), price.astype(float).rename("price")


def test_a_frame_gives_the_commands_model(command, shop):
    frame, label, price = shop
    frame.join(price).to_csv("shop.csv", index=False)
    command("train shop.csv theirs --hidden 16 --networks 2 --updates 400")
    ours = Regressor(**QUICK).fit(frame, price)
    ours.save("ours")
    assert ours.score(frame, price) > 0.95
    assert (isokern.load("theirs").predict(frame.join(label)) == ours.predict(frame)).all()
    assert command("predict ours shop.csv")["predictions"] == ours.predict(frame).tolist()


def test_classes_pass_to_the_command_and_back(command, shop):
    frame, label, _ = shop
    frame.join(label).to_csv("shop.csv", index=False)
    command("train shop.csv theirs --hidden 16 --ignore is_new")
    model = isokern.load("theirs")
    assert model.get_params()["hidden"] == [16]
    theirs = command("predict theirs shop.csv --probabilities")
    assert (model.classes_.tolist(), theirs["labels"]) == (["Fair", "dear"], ["dear", "Fair"])
    found = model.predict_proba(frame[["town", "rooms", "size"]])
    np.testing.assert_allclose(found[:, ::-1], theirs["probabilities"], rtol=1e-6)
    assert (model.classes_[found.argmax(1)] == model.predict(frame.to_numpy())).all()

    ours = Classifier(**QUICK).fit(frame, 7 * (label == "dear"))
    ours.save("ours")
    assert (
        command("predict ours shop.csv")["predictions"] == ours.predict(frame).astype(str).tolist()
    )
    assert (isokern.load("ours").predict(frame) == ours.predict(frame)).all()


def test_categories_times_and_identifiers(rng):
    start = pd.Timestamp("2024-01-01", tz="Europe/Oslo")
    minutes, code = rng.integers(0, 100, 300), rng.integers(0, 3, 300)
    frame = pd.DataFrame(
        {
            "when": start + pd.to_timedelta(minutes, "min"),
            "code": pd.Categorical(code),
            "name": [f"row {n}" for n in range(300)],
        }
    )
    target = minutes + 100 * (code == 1)
    with pytest.warns(UserWarning, match="'name' is left out"):
        model = Regressor(**QUICK).fit(frame, target)
    assert model.score(frame.assign(code=code.astype(float)), target) > 0.95
    with pytest.warns(UserWarning, match="never saw"):
        model.predict(frame.assign(code=9))
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.predict(frame) == model.predict(frame)).all()


def test_one_table_written_in_other_ways_predicts_the_same(rng):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90, 60), "D")
    codes = rng.integers(1, 4, 60)
    frame = pd.DataFrame({"day": days, " code ": [f"0{n}" for n in codes], 2020: rng.random(60)})
    frame["note"] = ""
    model = Regressor(**QUICK).fit(frame, codes)
    for other in (
        frame[[2020, "note", " code ", "day"]],
        frame.assign(day=frame["day"].dt.date),
        frame.drop(columns=" code ").assign(code=codes),
        frame.to_numpy(),
    ):
        assert (model.predict(other) == model.predict(frame)).all()


def test_it_works_within_scikit_learn(shop):
    frame, label, price = shop
    assert cross_val_score(Classifier(**QUICK), frame, label, cv=3).min() > 0.8
    pipeline = make_pipeline(StandardScaler(), Regressor(**QUICK))
    search = GridSearchCV(pipeline, {"regressor__rate": [1e-6, 1e-2]}, cv=2)
    assert search.fit(frame[["size"]], price).best_params_ == {"regressor__rate": 1e-2}


def test_every_kind_of_array_gives_the_same_model(kind, rng):
    inputs = rng.normal(size=(50, 3)).astype(np.float32)
    model = Regressor(**QUICK).fit(kind.make(inputs), kind.make(inputs[:, 0]))
    expected = Regressor(**QUICK).fit(inputs, inputs[:, 0]).predict(inputs)
    assert (model.predict(kind.make(inputs)) == expected).all()


def test_a_masked_value_is_missing(rng):
    inputs = np.ma.masked_greater(rng.normal(size=(50, 2)), 1)
    found = (
        Regressor(**QUICK).fit(x, np.arange(50)).predict(x) for x in (inputs, inputs.filled(np.nan))
    )
    masked, filled = found
    records = np.ma.array(np.rec.fromarrays(inputs.data.T), mask=[*map(tuple, inputs.mask)])
    assert (masked == filled).all()
    assert (Regressor(**QUICK).fit(records, np.arange(50)).predict(records) == filled).all()


def test_bad_input_is_named(shop):
    frame, label, price = shop
    model = Regressor(**QUICK).fit(frame, price)
    for call, words in [
        (lambda: model.predict(frame.drop(columns="town")), "town"),
        (lambda: model.predict(frame.assign(size="large")), "'size' holds text"),
        (lambda: model.predict(frame.assign(size=np.inf)), "'size' has infinity"),
        (lambda: Classifier().fit(frame, label.mask(label.index == 3)), "missing"),
        (lambda: Classifier().fit(frame, ["a", "b", np.nan, "a"] * 100), "missing"),
        (lambda: Classifier().fit(frame, ["a", 1] * 200), "mixes"),
        (lambda: Classifier().fit(frame, price), "continuous"),
        (lambda: Regressor().fit(frame, label), "y holds text"),
        (lambda: Regressor(dropout=2).fit(frame, price), "dropout"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


def test_neither_pandas_nor_scikit_learn_is_needed(script):
    printed = script("""
        import pickle, sys
        sys.modules["sklearn"] = sys.modules["pandas"] = None
        import isokern
        model = isokern.Classifier(hidden=[8]).fit([["a"], ["b"]] * 10, [3, 4] * 10)
        print(pickle.loads(pickle.dumps(model)).predict([["b"], ["a"]]))
    """)
    assert printed == "[4 3]"
