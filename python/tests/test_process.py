"""How the package lives in a process: its start and end, threads, fork and Ctrl-C."""

import math
from concurrent.futures import ThreadPoolExecutor

import isokern
import numpy as np
import pytest

ENDLESS = """
        import isokern, numpy as np
        x = np.random.rand(2000, 8).astype("f")
        def train():
            isokern.Trainer(x, x[:, 0], [isokern.NetworkSetup([8, 64, 1])]).train(10**9)
        def fit():
            isokern.Regressor(updates=10**9).fit(x, x[:, 0])
"""


def test_it_starts_quietly_and_binds_no_thread(script):
    printed = script("""
        import os, sys
        before = os.sched_getaffinity(0), dict(os.environ)
        import isokern, numpy as np
        isokern.sum(np.ones(10**6))
        print(before == (os.sched_getaffinity(0), dict(os.environ)), "sklearn" in sys.modules)
    """)
    assert printed == "True False"


def test_exit_with_objects_alive(script):
    printed = script("""
        import atexit, ctypes
        atexit.register(lambda: print(len(index), index.search([1, 1], 1)[1]))
        import isokern, numpy as np
        index = isokern.VectorIndex(2)
        index.add(np.eye(2))
        isokern.smooth(np.ones((9, 9)))
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(isokern.GaussianIndex(3)))
    """)
    assert printed == "2 [0]"


def test_exit_while_a_daemon_thread_works(script):
    script(
        ENDLESS
        + """
        import threading, time
        isokern.machine()
        threading.Thread(target=train, daemon=True).start()
        time.sleep(0.5)
    """
    )


@pytest.mark.parametrize("call", ["train", "fit"])
def test_ctrl_c_stops_a_call_that_let_go_of_the_gil(script, call):
    printed = script(
        ENDLESS
        + f"""
        import os, signal, threading
        isokern.Regressor, isokern.machine()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}()
        except KeyboardInterrupt:
            print(isokern.sum([2.0]))
    """
    )
    assert printed == "2.0"


def test_a_forked_child_raises(script):
    printed = script("""
        import isokern, os, warnings
        warnings.simplefilter("ignore")
        index = isokern.VectorIndex(2)
        index.add([[1, 2]])
        if os.fork() == 0:
            try:
                index.search([1, 2], 1)
            except RuntimeError as error:
                del index
                print("spawn" in str(error), flush=True)
            os._exit(0)
        print(os.wait()[1], len(index))
    """)
    assert printed.split() == ["True", "0", "1"]


def test_the_first_thread_to_call_does_not_matter(script):
    printed = script("""
        import isokern, threading
        first = threading.Thread(target=lambda: print(isokern.machine()["threads"]))
        first.start()
        first.join()
        print(isokern.machine()["threads"])
    """)
    assert printed.split() == [str(isokern.machine()["threads"])] * 2


@pytest.mark.parametrize("order", ["torch, isokern", "isokern, torch"])
def test_pytorch_may_come_first_or_last(script, order):
    pytest.importorskip("torch")
    printed = script(f"""
        import {order}
        device = "cuda" if isokern.machine()["backend"] == "CUDA" else "cpu"
        ones = torch.ones(600, 600, device=device)
        print(isokern.sum(ones @ ones).item())
    """)
    assert float(printed) == 600**3


def test_threads_share_an_index(rng):
    vectors = rng.normal(size=(40, 500, 16))
    index = isokern.VectorIndex(16)

    def work(n):
        index.add(vectors[n], ids=np.arange(500) + 500 * n)
        return index.search(vectors[n, :5], 1)[1][3, 0], isokern.sum(vectors)

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(work, range(40)))
    total = math.fsum(vectors.ravel())
    assert found == [(500 * n + 3, total) for n in range(40)]


def test_a_call_from_a_listener_raises():
    with pytest.raises(RuntimeError, match="progress"):
        isokern.smooth(np.ones((9, 9)), progress=lambda _: isokern.smooth(np.ones((9, 9))))
    assert (isokern.smooth(np.ones((9, 9))).image > 0).all()
