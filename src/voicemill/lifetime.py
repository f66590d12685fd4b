"""A job must not outlive what started it."""

import os
import signal
import threading
import time


def end_with_parent(parent: int) -> None:
    """Send this process SIGTERM once its parent is gone. A parent that is killed cannot do that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
