"""What the command tells its user: messages, progress and exit codes."""

import argparse
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

from napari_hic.model.errors import HicError

OK, FAILED, MISUSED, PARTLY_FAILED, INTERRUPTED = 0, 1, 2, 3, 130


class UsageError(HicError):
    """The options make no sense, whatever the files hold."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the usage, whose many options would bury the message."""
        self.exit(MISUSED, f"{self.prog}: {message.rstrip('.')} (see {self.prog} --help)\n")


def say(text: str, *, to: Any = None) -> None:
    """Print text that may come from a file, whose control codes must not reach the terminal."""
    stream = to or sys.stdout
    plain = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
    encoding = stream.encoding or "utf-8"
    # On a terminal, the line takes the place of the progress bar.
    clear = "\r\x1b[K" if stream.isatty() else ""
    print(clear + plain.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def complain(text: str) -> None:
    say(f"napari-hic: {text}", to=sys.stderr)


@contextmanager
def watched(*, bars: bool) -> Iterator[None]:
    """Show progress on a terminal, and let Ctrl-C or a job scheduler stop the analyses inside."""
    from napari_hic.model.runtime.progress import Monitor

    with ExitStack() as stack:
        show = stack.enter_context(_progress_bar()) if bars and sys.stderr.isatty() else None
        monitor = stack.enter_context(Monitor(show).watching())

        def stop(number: int, _: object) -> None:
            monitor.cancel()
            signal.signal(number, signal.SIG_DFL)  # A second one ends the process.

        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


@contextmanager
def _progress_bar() -> Iterator[Any]:
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # Its own lock would start a helper process.
    form = "{desc} {bar} {n_fmt}/{total_fmt} [{elapsed}<{remaining}]"
    with tqdm(total=1, leave=False, bar_format=form, miniters=0) as bar:

        def show(stage: str, done: int, total: int) -> None:
            if (stage, total) != (bar.desc, bar.total) or done < bar.n:
                bar.desc = stage
                bar.reset(total)
            bar.update(done - bar.n)

        yield show
