"""Workers on this machine.

Each worker is a pool of its own: when one dies, a shared pool would fail the others' jobs too.
They start fresh, not forked, and never import the user's script.
"""

import os
from collections import deque
from concurrent.futures import Future
from contextlib import suppress

import loky

from simgpu.sweep import worker
from simgpu.sweep.job import Finished, Job, run_job

IDLE_SECONDS = 60
ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

#: Workers that have finished one sweep, and spare the next their start-up.
_spare: deque[loky.ProcessPoolExecutor] = deque()


class LocalPool:
    def __init__(self, size: int | None, most_needed: int) -> None:
        self.size = max(1, min(size or loky.cpu_count(), most_needed))
        self.idle = [_take_worker() for _ in range(self.size)]
        self.busy: dict[Future[Finished], loky.ProcessPoolExecutor] = {}

    def capacity(self) -> int:
        return self.size

    def submit(self, job: Job) -> Future[Finished]:
        self._collect_idle()
        executor = self.idle.pop()
        try:
            future: Future[Finished] = executor.submit(run_job, job)
        except loky.BrokenProcessPool:
            executor = _new_worker()
            future = executor.submit(run_job, job)
        self.busy[future] = executor
        return future

    def check_workers(self) -> None:
        """If one dies halfway through sending a result, loky waits for the rest for ever.

        That is because this process holds the pipe's writing end too, and has no public way to it.
        """
        self._collect_idle()
        for executor in self.busy.values():
            if any(process.exitcode for process in list(executor._processes.values())):
                executor._result_queue._writer.close()

    def explain(self, error: BaseException) -> str:
        if isinstance(error, loky.BrokenProcessPool):
            return "the worker was killed, perhaps for lack of memory"
        return f"the worker failed: {error!r}"

    def close(self) -> None:
        self._collect_idle()
        _spare.extend(self.idle)
        for executor in self.busy.values():
            executor.shutdown(kill_workers=True)

    def _collect_idle(self) -> None:
        self.idle += [self.busy.pop(future) for future in list(self.busy) if future.done()]


def _take_worker() -> loky.ProcessPoolExecutor:
    with suppress(IndexError):
        return _spare.pop()
    return _new_worker()


def _new_worker() -> loky.ProcessPoolExecutor:
    executor = loky.ProcessPoolExecutor(
        max_workers=1,
        timeout=IDLE_SECONDS,
        initializer=worker.start,
        initargs=(os.getpid(),),
        env=ONE_THREAD,
    )
    executor.submit(int)  # The process starts now, while the points are being checked.
    return executor
