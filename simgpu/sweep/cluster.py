"""Workers of a Dask scheduler."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from typing import Any

from simgpu.errors import ScenarioError
from simgpu.results.console import say
from simgpu.sweep.fingerprint import simulator_digest
from simgpu.sweep.job import Finished, Job, lost, run_job

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2
#: Jobs wait at the scheduler, so that no worker idles and an adaptive cluster sees the demand.
JOBS_PER_THREAD = 3
MIN_JOBS = 16
#: These log tracebacks when the scheduler goes away, which the sweep says in one line.
NOISY_LOGS = ("distributed", "distributed.client", "tornado.application")


class ClusterPool:
    def __init__(self, scheduler: Any, size: int | None) -> None:
        """`scheduler` is an address or a `distributed.Client`."""
        self.cleanup = ExitStack()
        if isinstance(scheduler, str):
            scheduler = self.cleanup.enter_context(_connection(scheduler))
        if not hasattr(scheduler, "get_executor"):
            raise ScenarioError("scheduler: expected an address or a distributed.Client")
        self.client = scheduler
        self.executor = self.client.get_executor(pure=False)
        self.size = size
        self._count_threads()
        if not self.threads:
            say("The scheduler has no workers yet; waiting for some.", "dim")

    def _count_threads(self) -> None:
        self._check_connected()
        self.threads = sum(self.client.nthreads().values())
        self.counted_at = time.monotonic()

    def _check_connected(self) -> None:
        if self.client.status != "running":
            raise ConnectionError("lost the connection to the Dask scheduler")

    def capacity(self) -> int:
        if time.monotonic() > self.counted_at + RECOUNT_SECONDS:
            self._count_threads()
        return self.size or max(MIN_JOBS, JOBS_PER_THREAD * int(self.threads))

    def submit(self, job: Job) -> Future[Finished]:
        self._check_connected()
        future: Future[Finished] = self.executor.submit(_run_if_same, simulator_digest(), job)
        return future

    def check_workers(self) -> None:
        """The scheduler does that."""

    def explain(self, error: BaseException) -> str:
        """Dask has already tried a dead worker's job on others."""
        if isinstance(error, CancelledError):
            raise ConnectionError("the Dask scheduler went away, or cancelled the sweep")
        return f"the worker failed: {type(error).__name__}: {error}"

    def close(self) -> None:
        with self.cleanup:
            if self.client.status == "running":
                self.executor.shutdown(wait=False)


@contextmanager
def _connection(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise ScenarioError("a scheduler needs Dask: pip install 'simgpu[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise ScenarioError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    levels = {log: log.level for log in map(logging.getLogger, NOISY_LOGS)}
    for log in levels:
        log.setLevel(logging.CRITICAL)
    try:
        yield client
    finally:
        client.close()  # type: ignore[no-untyped-call]
        for log, level in levels.items():
            log.setLevel(level)


def _run_if_same(digest: str, job: Job) -> Finished:
    if digest != simulator_digest():
        return lost(job.scenario, "the worker has another version of simgpu")
    return run_job(job)
