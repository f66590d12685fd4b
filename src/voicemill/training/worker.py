"""One training process. workers.py starts it, and passes on each line of its stdout to the user."""

import gc
import json
import logging
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import torch

from voicemill.config_files import merged
from voicemill.errors import EXPLAINED, STOPPED, Stopped, VoicemillError
from voicemill.lifetime import end_with_parent
from voicemill.progress import console
from voicemill.training.devices import has_bfloat16, is_out_of_memory
from voicemill.training.records import Task
from voicemill.training.workers import ERROR, OUT_OF_MEMORY


def _train(orders: dict[str, Any]) -> None:
    os.chdir(orders["results"])
    task = Task.open(Path(), Path(orders["run"]))
    gc.disable()  # imports leave no garbage worth the collector's passes
    from voicemill.training.trainer import arguments

    espnet_task = import_module(f"voicemill.training.{task.recipe}.task").TASK
    gc.freeze()
    gc.enable()
    is_gpu = orders["device"] == "cuda"
    torch.backends.cudnn.allow_tf32 = task.precision == "auto"  # ESPnet never turns it off
    options = {
        **{name: orders[name] for name in ("batch_size", "resume", "stop_at", "snapshot_seconds")},
        **task.model_dump(mode="json", include={"run", "recipe", "max_seconds", "continued_from"}),
        "bfloat16": task.precision == "auto" and has_bfloat16(orders["device"]),
        "use_tf32": is_gpu and task.precision == "auto",
        "output_dir": orders["scratch"],  # ESPnet writes its options there
        "ngpu": int(is_gpu),
        "dist_backend": "cpu:gloo,cuda:nccl" if is_gpu else "gloo",
        "dist_init_method": Path(orders["scratch"], "meeting").as_uri(),
        "dist_world_size": orders["processes"],
        "dist_rank": orders["rank"],
        "local_rank": orders["rank"] if is_gpu else None,
    }
    espnet_task.main(arguments(espnet_task, merged(task.options, options)))


def _exit(status: int) -> NoReturn:
    """At once: all is on disk, and tearing down torch takes a second, or hangs if a peer is gone."""
    logging.shutdown()
    os._exit(status)


def main() -> None:
    orders = json.loads(sys.argv[1])
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent(orders["parent"])
    lines = logging.StreamHandler(os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace"))
    os.dup2(2, 1)
    console.addHandler(lines)
    console.setLevel(logging.ERROR if orders["rank"] else logging.INFO)
    console.propagate = False
    try:
        _train(orders)
    except Stopped:
        _exit(STOPPED)
    except Exception as error:
        logging.exception("training failed")
        if is_out_of_memory(error):
            _exit(OUT_OF_MEMORY)
        kind = "" if isinstance(error, VoicemillError) else f"Training failed: {type(error).__name__}: "
        console.error("%s%s%s", ERROR, kind, " ".join(str(error).split()))
        _exit(EXPLAINED)
    _exit(0)


if __name__ == "__main__":
    main()
