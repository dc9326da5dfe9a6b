"""The server's one queue of long work. A few jobs run at a time, first come, first served."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from ledcore.base.errors import Cancelled, InputError
from ledcore.base.progress import Monitor, Step

Result = TypeVar("Result")

# Each job uses every core. A second worker lets short jobs pass a long one.
WORKERS = 2
MAX_WAITING = 100
OUT_OF_MEMORY = "The server ran out of memory. Try fewer items or bins."


class Job(Generic[Result]):
    """Work and how far it is. Once `ended` is set it has a result or an error, or was cancelled."""

    def __init__(self, name: str, work: Callable[[Monitor], Result], key: object = None) -> None:
        self.name, self.key = name, key
        self.step = Step("Starting", 0.0)
        self.curve: list[Step] = []
        self.result: Result | None = None
        self.error: str | None = None
        self.cancelled = False
        self.ended = threading.Event()
        self._work: Callable[[Monitor], Result] | None = work

    def run(self) -> None:
        assert self._work is not None
        try:
            self.result = self._work(self._report)
            self.cancelled = False  # a Cancel after the last report came too late
        except Cancelled:
            pass
        except InputError as error:
            self.error = error.message
        except MemoryError:
            self.error = OUT_OF_MEMORY
        except Exception:
            logging.getLogger(__name__).exception("%s failed", self.name)
            self.error = f"{self.name} failed because of a fault in LED Lab. Its log has details."
        finally:
            self.end()

    def end(self) -> None:
        self._work = None  # it holds the user's data
        self.ended.set()

    def _report(self, step: Step) -> None:
        if self.cancelled:
            raise Cancelled
        self.step = step
        if step.loss is not None or step.validation is not None:
            self.curve.append(step)


class JobQueue:
    def __init__(self, workers: int = WORKERS, max_waiting: int = MAX_WAITING) -> None:
        self._free_workers = workers
        self._max_waiting = max_waiting
        self._waiting: deque[Job] = deque()
        self._lock = threading.Lock()

    def submit(
        self,
        name: str,
        work: Callable[[Monitor], Result],
        *,
        key: object = None,
        at_once: bool = False,
    ) -> Job[Result]:
        """Work `at_once` neither waits for a worker nor takes one. It is for the few samples."""
        job = Job(name, work, key)
        if at_once:
            threading.Thread(target=job.run, daemon=True).start()
            return job
        with self._lock:
            if self._free_workers:
                self._free_workers -= 1
                # A daemon, so that Ctrl+C stops the server without waiting for a job.
                threading.Thread(target=self._serve, args=([job],), daemon=True).start()
            elif len(self._waiting) < self._max_waiting:
                self._waiting.append(job)
            else:
                job.error = "The server has too many jobs waiting. Try again in a minute."
                job.end()
        return job

    def place(self, job: Job) -> int:
        """1 for the job that starts next; 0 for one that is not waiting."""
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else 0

    def cancel(self, job: Job) -> None:
        """A waiting job ends at once, a running one at its next report."""
        with self._lock:
            if not job.ended.is_set():
                job.cancelled = True
            if job in self._waiting:
                self._waiting.remove(job)
                job.end()

    def _serve(self, next_job: list[Job]) -> None:
        # A list, because a thread keeps its arguments, and so would keep its first job's result.
        while next_job:
            next_job.pop().run()
            with self._lock:
                if self._waiting:
                    next_job.append(self._waiting.popleft())
                else:
                    self._free_workers += 1


QUEUE = JobQueue()
