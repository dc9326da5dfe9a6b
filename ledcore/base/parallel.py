"""Work spread over all cores by plain threads, or over the workers that joblib is given.

Kernels are compiled with `nogil=True`. Numba's own `parallel=True` is avoided: on its fallback
threading layer, two users calling it at once abort the process.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, effective_n_jobs

from ledcore.base.progress import Monitor, Step, portion, silent

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_chunks(work: Callable[[slice], Result], count: int, size: int) -> Iterator[Result]:
    """Yield `work(rows)` for consecutive slices of `range(count)`, in order.

    Only a few chunks run ahead of the consumer, which bounds memory. Callers choose `size`
    without regard to the number of threads, so that results do not depend on it.
    """
    chunks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    threads = min(cpu_count(), len(chunks))
    if threads <= 1:
        yield from map(work, chunks)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for rows in chunks:
            running.append(pool.submit(work, rows))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def map_tasks(
    work: Callable[[Task, Monitor], Result], tasks: Sequence[Task], monitor: Monitor
) -> Iterator[Result]:
    """`work(task, monitor)` for each task in order, through joblib's current backend."""
    is_local, count = effective_n_jobs(None) == 1, len(tasks)
    calls = (
        # A monitor cannot follow the work to another process.
        delayed(work)(task, portion(monitor, n / count, (n + 1) / count) if is_local else silent)
        for n, task in enumerate(tasks)
    )
    for done, result in enumerate(Parallel(return_as="generator" if is_local else "list")(calls)):
        monitor(Step("Gathering the results", (done + 1) / count))
        yield result
