"""Runs the networks on a GPU, in batches that all threads fill together."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import numpy as np
import torch
from torch import Tensor

from kinescore_ml.pose.networks.catalogue import Network
from kinescore_ml.pose.networks.tflite_graph import TfliteGraph
from kinescore_ml.types import Floats, Image

_Request = tuple[Image, Future[list[Floats]]]


class TorchRuntime:
    def __init__(self, device: str = "cuda", batch_size: int = 8) -> None:
        self._device = torch.device(device)
        self._dtype = torch.float16 if self._device.type == "cuda" else torch.float32
        self.name = f"torch-{self._device.type}-f{torch.finfo(self._dtype).bits}"
        self.batch_size = batch_size
        self._batches: dict[Network, _Batch] = {}
        self._waiting: dict[Network, deque[_Request]] = defaultdict(deque)
        self._in_use = threading.Lock()

    def load(self, network: Network) -> None:
        self.run(network, [np.zeros((network.size, network.size, 3), np.uint8)])

    def run(self, network: Network, images: Sequence[Image]) -> list[Floats]:
        """Whoever gets the device next runs what has gathered meanwhile, other threads' images included."""
        requests: list[_Request] = [(image, Future()) for image in images]
        waiting = self._waiting[network]
        waiting.extend(requests)
        while not requests[-1][1].done():
            with self._in_use:
                if not requests[-1][1].done():
                    self._serve(network, waiting)
        return [np.stack(output) for output in zip(*(future.result() for _, future in requests), strict=True)]

    def _serve(self, network: Network, waiting: deque[_Request]) -> None:
        served = [waiting.popleft() for _ in range(min(len(waiting), self.batch_size))]
        try:
            if network not in self._batches:
                self._batches[network] = _Batch(network, self.batch_size, self._device, self._dtype)
            outputs = self._batches[network].run([image for image, _ in served])
        except Exception as error:
            if isinstance(error, torch.OutOfMemoryError) and self.batch_size > 1:
                self.batch_size //= 2
                self._batches.clear()
                waiting.extendleft(reversed(served))
            else:
                for _, future in served:
                    future.set_exception(error)
        else:
            for row, (_, future) in enumerate(served):
                future.set_result([output[row] for output in outputs])


class _Batch:
    """A network with buffers of one size.

    A short batch runs at full size too. The kernels, and so the rounding, then never depend on what else is
    being scored, and the hundreds of small steps can be replayed as one CUDA graph.
    """

    def __init__(self, network: Network, size: int, device: torch.device, dtype: torch.dtype) -> None:
        module = TfliteGraph(network.path, network.outputs).to(device, dtype)
        shape = (size, network.size, network.size, 3)
        self._staged = torch.zeros(shape, dtype=torch.uint8, pin_memory=device.type == "cuda")
        pixels = self._staged.to(device)
        self._pixels = pixels

        def compute() -> list[Tensor]:
            scaled = pixels * ((1 - network.black) / 255) + network.black
            return [output.float() for output in module(scaled.to(dtype))]

        self._compute = _recorded(compute) if device.type == "cuda" else compute

    def run(self, images: Sequence[Image]) -> list[Floats]:
        count = len(images)
        np.stack(images, out=self._staged.numpy()[:count])
        self._pixels[:count].copy_(self._staged[:count], non_blocking=True)
        return [output[:count].cpu().numpy() for output in self._compute()]


def _recorded(compute: Callable[[], list[Tensor]]) -> Callable[[], list[Tensor]]:
    compute()  # The first run chooses kernels, which can't be done while recording.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        outputs = compute()

    def replay(_weights_stay_alive: object = compute) -> list[Tensor]:
        graph.replay()
        return outputs

    return replay
