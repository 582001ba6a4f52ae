"""The networks, and what runs them."""

from functools import cache

from kinescore_ml.pose.networks.catalogue import BODY, BODY_DETECTOR, Network, Runtime

__all__ = ["BODY", "BODY_DETECTOR", "Network", "Runtime", "default_runtime"]


@cache
def default_runtime() -> Runtime:
    """Opened on first use, in the process that uses it, and kept."""
    from kinescore_ml.pose.networks.on_openvino import OpenVinoRuntime

    return OpenVinoRuntime()
