"""An instance's first process. It adopts whatever detaches itself, and kills all of it when stdin closes."""

import contextlib
import ctypes
import subprocess
import sys

import psutil

PR_SET_CHILD_SUBREAPER = 36

if __name__ == "__main__":
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for script in sys.argv[1:]:
        subprocess.Popen(["bash", script], stdin=subprocess.DEVNULL)
    sys.stdin.read()
    while processes := psutil.Process().children(recursive=True):
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(psutil.Process().children(), timeout=0.1)
