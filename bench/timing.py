"""Times verikern beside its peers."""

import math
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Job = Callable[[], Any]

_SAMPLE_SECONDS = 0.005
_SECONDS_PER_JOB = 0.25
MAX_SAMPLES = 15


@dataclass
class Cell:
    """One input, and the calls that compete on it."""

    name: str
    ours: Job
    peers: Mapping[str, Job]
    #: Given our answer and a peer's, whether the peer is accurate enough to compete.
    agrees: Callable[[Any, Any], bool] | None = None
    #: Processor time ignores other programs on the machine; threads need the wall clock.
    clock: Callable[[], float] = time.process_time
    #: How many inputs one job works through. Times are for one.
    inputs: int = 1
    #: If set, the table is a grid: `name` is this cell's row, and this is its column.
    column: str = ""


@dataclass
class _Runner:
    job: Job
    clock: Callable[[], float]
    answer: Any = None
    repeats: int = 1
    total_seconds: float = 0.0
    samples: list[float] = field(default_factory=list)

    def sample(self) -> None:
        job, start = self.job, self.clock()
        for _ in range(self.repeats):
            answer = job()
        elapsed = max(self.clock() - start, 1e-9)
        self.answer = answer
        self.total_seconds += elapsed
        self.samples.append(elapsed / self.repeats)
        # The cap is for a coarse clock, which may not have ticked.
        self.repeats = min(math.ceil(_SAMPLE_SECONDS / self.samples[-1]), 1000 * self.repeats)

    def needs_more_samples(self, best_peer_seconds: float) -> bool:
        """First calls may be cold, so a job that might be the fastest gets a few more."""
        min_seconds = min(self.samples)
        if min_seconds < min(2 * best_peer_seconds, 3.0) and len(self.samples) < (
            4 if min_seconds < 0.2 else 2
        ):
            return True
        return self.total_seconds < _SECONDS_PER_JOB


def use_one_thread() -> None:
    """Each library reads these as it loads, so call this before importing any."""
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[variable] = "1"


def select_finishing_jobs(jobs: Mapping[str, Job], seconds: float) -> dict[str, Job]:
    """The jobs that end in time in a child process, for peers that can stall or crash."""
    survivors = {}
    for name, job in jobs.items():
        child = multiprocessing.get_context("fork").Process(target=job)
        child.start()
        child.join(seconds)
        if child.exitcode == 0:
            survivors[name] = job
        child.kill()
        child.join()
    return survivors


def call_with_timeout(job: Job, seconds: float) -> Any:
    """Raises TimeoutError after that much wall time. Long verikern calls poll for signals.

    A CPU timer would reduce the resolution of `time.process_time` to a scheduler tick.
    """

    def raise_timeout(*_: Any) -> None:
        raise TimeoutError(f"stopped after {seconds:g} s")

    signal.signal(signal.SIGALRM, raise_timeout)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return job()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def measure(cell: Cell, max_samples: int = MAX_SAMPLES) -> tuple[float, dict[str, float | None]]:
    """The minimum seconds per call over interleaved samples; None for a peer that is wrong."""
    ours = _Runner(cell.ours, cell.clock)
    peers = {name: _Runner(job, cell.clock) for name, job in cell.peers.items()}
    for runner in (ours, *peers.values()):
        runner.sample()
    correct_peers = {
        name: peer
        for name, peer in peers.items()
        if cell.agrees is None or cell.agrees(ours.answer, peer.answer)
    }
    best_peer_seconds = min((peer.samples[0] for peer in correct_peers.values()), default=math.inf)
    while waiting := [
        runner
        for runner in (ours, *correct_peers.values())
        if len(runner.samples) < max_samples and runner.needs_more_samples(best_peer_seconds)
    ]:
        for runner in waiting:
            runner.sample()
    times = {name: min(peer.samples) / cell.inputs for name, peer in correct_peers.items()}
    return min(ours.samples) / cell.inputs, {name: times.get(name) for name in peers}
