"""Worker processes that end with the command."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

_MAX_WORKERS = 8


def worker_count(tasks: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, tasks, _MAX_WORKERS)


@contextmanager
def workers(count: int, prepare: Callable[[], None]) -> Iterator[ProcessPoolExecutor]:
    # Spawned, because a forked worker would inherit the open database and the progress bar's thread.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (prepare,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start(prepare: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    atexit.register(os._exit, 0)  # the command would wait while every tree is freed
    gc.set_threshold(500_000, 100, 100)  # `Apps` and a scan know better when the older objects are worth a look
    prepare()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
