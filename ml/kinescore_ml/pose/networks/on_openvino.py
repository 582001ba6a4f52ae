"""Runs the networks on a CPU."""

import sys
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from kinescore_ml.pose.networks.catalogue import Network
from kinescore_ml.types import Floats, Image

# Importing OpenVINO's converter reports to Intel. With the module barred, OpenVINO loads without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402


class OpenVinoRuntime:
    def __init__(self) -> None:
        self._core = ov.Core()
        self._precision = (
            "bf16" if "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"
        )
        self.name = f"openvino-{self._precision}"
        self._local = threading.local()

    def run(self, network: Network, images: Sequence[Image]) -> list[Floats]:
        requests = vars(self._local)
        if network.name not in requests:
            requests[network.name] = self._compile(network).create_infer_request()
        rows = [requests[network.name].infer(image[None], share_inputs=True).to_tuple() for image in images]
        return [np.concatenate(output) for output in zip(*rows, strict=True)]

    def _compile(self, network: Network) -> Any:
        whole = self._core.read_model(network.path)
        model = ov.Model([whole.output(name).get_node() for name in network.outputs], whole.get_parameters())
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8)
        scale = 255 / (1 - network.black)
        steps.input().preprocess().convert_element_type(ov.Type.f32).mean(-network.black * scale).scale(scale)
        settings = {
            "INFERENCE_PRECISION_HINT": self._precision,
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        return self._core.compile_model(steps.build(), "CPU", settings)
