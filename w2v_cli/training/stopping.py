"""Ctrl-C as a request to stop between rounds, where a checkpoint can be saved."""

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A round can hang, as when the same signal has ended the cluster that it runs on.
_SECONDS_OF_PATIENCE = 15.0


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """Gives a function to ask between rounds. A second signal, or a long wait, interrupts."""
    requests: list[threading.Timer] = []

    def request(number: int, _: object) -> None:
        if requests:
            raise KeyboardInterrupt
        requests.append(threading.Timer(_SECONDS_OF_PATIENCE, _thread.interrupt_main, [number]))
        requests[0].start()

    def is_requested() -> bool:
        for timer in requests:
            timer.cancel()
        return bool(requests)

    in_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    ours = [number for number in signals if signal.getsignal(number) is signal.default_int_handler]
    for number in ours:
        signal.signal(number, request)
    try:
        yield is_requested
    finally:
        is_requested()
        for number in ours:
            signal.signal(number, signal.default_int_handler)
