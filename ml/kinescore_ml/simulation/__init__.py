"""A stylised figure that performs the tasks with known truth, as pose and as rendered video."""

from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.filming import Filming
from kinescore_ml.simulation.samples import Example, examples
from kinescore_ml.simulation.simulating import Simulation, simulate
from kinescore_ml.simulation.take import Take, simulate_take

__all__ = ["Child", "Example", "Filming", "Simulation", "Take", "examples", "simulate", "simulate_take"]
