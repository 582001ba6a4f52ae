"""The networks, and what runs them."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.networks.catalogue import BODY, BODY_DETECTOR, Network, Runtime

__all__ = ["BODY", "BODY_DETECTOR", "Network", "Runtime", "default_runtime"]

DEVICES = ("auto", "cpu", "cpu-float32", "cuda")
_GPU_FILES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # Linux, and WSL.


@cache
def default_runtime(*, brief: bool = False) -> Runtime:
    """The device that KINESCORE_DEVICE names, or the best. It is opened on first use, and kept.

    `brief` says that the process has so little to do that a CPU would finish before a GPU had started.
    """
    device = os.environ.get("KINESCORE_DEVICE") or "auto"
    if device not in DEVICES:
        raise BadInputError(f"KINESCORE_DEVICE is “{device}”, but must be one of: {', '.join(DEVICES)}.")
    if device == "cuda" and not _has_gpu():
        raise BadInputError(
            "KINESCORE_DEVICE is cuda, which needs an NVIDIA GPU and kinescore's `gpu` extra."
        )
    if device == "cuda" or (device == "auto" and not brief and _has_gpu()):
        from kinescore_ml.pose.networks.on_torch import TorchRuntime

        return TorchRuntime()
    from kinescore_ml.pose.networks.on_openvino import OpenVinoRuntime

    return OpenVinoRuntime(exact=device == "cpu-float32")


def _has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked last."""
    if not (any(map(Path.exists, _GPU_FILES)) and find_spec("torch") and find_spec("tflite")):
        return False
    import torch

    return bool(torch.cuda.is_available())
