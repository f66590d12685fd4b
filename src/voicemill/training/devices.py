"""What this machine can train with."""

import re
from dataclasses import dataclass

import psutil
import torch

from voicemill.paths import NVIDIA_DEVICE
from voicemill.progress import tell
from voicemill.training.records import Task

UNUSABLE_GPU = f"There is a GPU, but torch cannot use it. Its driver must support CUDA {torch.version.cuda}."
# How the CPU's allocator, oneDNN, cuBLAS, cuDNN and cuFFT say that they got no memory.
NO_MEMORY = re.compile(
    "can't allocate memory|out of memory|std::bad_alloc|could not create a primitive$|_ALLOC(ATION)?_FAILED"
    "|unable to find an engine|CUFFT_INTERNAL_ERROR"
)
WARM_BATCH = 16  # more would make each step slower, and the voice no better in the same time
# Of the espnet recipe, with clips of up to 12 s. Running out lowers the batch, so these can be rough.
MODEL_GB, CLIP_GB = 3.0, 0.6
MOST_CLIPS = {"cpu": 4, "cuda": 32}  # in each process


@dataclass(frozen=True)
class Setup:
    device: str
    processes: int
    batch_size: int  # over all processes


def choose_setup(task: Task, device: str | None = None) -> Setup:
    gpus = torch.cuda.device_count() if device != "cpu" and torch.cuda.is_available() else 0
    if NVIDIA_DEVICE.exists() and not gpus and not device:
        tell(UNUSABLE_GPU)
    device = "cuda" if gpus else "cpu"
    if task.processes == "auto":  # a warm step is too short to gain from sharing
        processes = max(1, gpus) if task.recipe == "espnet" else 1
    else:
        processes = min(task.processes, gpus or task.processes)
    if task.batch_size != "auto":
        batch_size = task.batch_size
    elif task.recipe == "warm":
        batch_size = WARM_BATCH
    else:
        free = [torch.cuda.get_device_properties(n).total_memory for n in range(gpus)]
        gb = min(free, default=psutil.virtual_memory().available / processes) / 2**30
        batch_size = processes * min(MOST_CLIPS[device], max(1, int((gb - MODEL_GB) / CLIP_GB)))
    return Setup(device, min(processes, batch_size), batch_size)


def memory_gb(device: str) -> int:
    """All that the device has. It tells one kind of machine from another."""
    if device == "cuda":
        return round(torch.cuda.get_device_properties(0).total_memory / 2**30)
    return round(psutil.virtual_memory().total / 2**30)


def has_bfloat16(device: str) -> bool:
    """Without the instructions for it, bfloat16 is many times slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or bool(NO_MEMORY.search(str(error)))
