"""A local worker process. It reads its bench and then batches, and answers each in turn.

Each message on standard input is a pickle inside a pickle, so that the listening thread, which
opens only the outer one, imports nothing.
"""

import gc
import os
import pickle
import queue
import sys
import threading
from typing import IO, Any

from pcos_automl.engine.tasks import run_batch


def serve() -> None:
    requests, answers = _take_streams()
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    gc.disable()  # Loading libraries makes no garbage.
    bench = pickle.loads(inbox.get())
    gc.freeze()  # Else each full collection walks through every library that is loaded.
    gc.enable()
    _answer(answers, [])
    while True:
        _answer(answers, run_batch(bench, pickle.loads(inbox.get())))


def _take_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes aside, so that nothing which a library prints or reads can touch them."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(sys.stderr.fileno() if sys.stderr else nowhere, 1)
    return requests, answers


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends. Then so does this process."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _answer(answers: IO[bytes], results: list[Any]) -> None:
    try:
        pickle.dump(results, answers)
        answers.flush()
    except OSError:
        os._exit(0)  # The parent has gone.


if __name__ == "__main__":
    serve()
