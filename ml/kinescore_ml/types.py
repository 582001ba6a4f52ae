"""Names for the types that the whole library shares."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Image: TypeAlias = NDArray[np.uint8]

Progress: TypeAlias = Callable[[float], None]
"""Is told the share of the work done, from 0 to 1. An exception that it raises stops the work."""
