"""Runs the networks on a CPU."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from kinescore_ml.pose.networks.catalogue import Network
from kinescore_ml.types import Floats, Image

# Importing OpenVINO's converter reports to Intel. With that module barred, OpenVINO loads without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
from openvino import opset13 as ops  # noqa: E402

__all__ = ["OpenVinoRuntime", "ops", "ov"]


class OpenVinoRuntime:
    batch_size = 1

    def __init__(self, *, exact: bool = False) -> None:
        """Computes in bfloat16 where the processor has it, unless `exact` asks for float32."""
        self._core = ov.Core()
        quick = not exact and "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        self._precision = "bf16" if quick else "f32"
        self.name = f"openvino-{self._precision}"
        self._idle: dict[Network, list[Any]] = defaultdict(list)

    def load(self, network: Network) -> None:
        with self._borrowed(network):
            pass

    def run(self, network: Network, images: Sequence[Image]) -> list[Floats]:
        with self._borrowed(network) as request:
            rows = [request.infer(image[None], share_inputs=True).to_tuple() for image in images]
        return list(rows[0]) if len(rows) == 1 else [np.concatenate(part) for part in zip(*rows, strict=True)]

    def compiled(self, model: Any) -> Any:
        """A graph that was built with `ops`, and is large enough to use every core."""
        settings = {
            "INFERENCE_PRECISION_HINT": self._precision,
            "ENABLE_CPU_PINNING": False,
            # Kernels are kept for each length of input, and by default pile up to gigabytes.
            "CPU_RUNTIME_CACHE_CAPACITY": 20,
        }
        return self._core.compile_model(model, "CPU", settings)

    @contextmanager
    def _borrowed(self, network: Network) -> Iterator[Any]:
        """There are as many copies of a network as threads have needed at once."""
        try:
            request = self._idle[network].pop()
        except IndexError:
            request = self._compile(network).create_infer_request()
        try:
            yield request
        finally:
            self._idle[network].append(request)

    def _compile(self, network: Network) -> Any:
        whole = self._core.read_model(network.path)
        model = ov.Model([whole.output(name).get_node() for name in network.outputs], whole.get_parameters())
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8)
        scale = 255 / (1 - network.black)
        steps.input().preprocess().convert_element_type(ov.Type.f32).mean(-network.black * scale).scale(scale)
        settings = {
            "INFERENCE_PRECISION_HINT": self._precision,
            # Networks this small gain little from a second thread, and decoding needs the other cores.
            "INFERENCE_NUM_THREADS": min(max(1, (os.cpu_count() or 1) // 4), 4),
            "ENABLE_CPU_PINNING": False,
        }
        return self._core.compile_model(steps.build(), "CPU", settings)
