"""A sitting that was filmed in one take, and how it splits into tasks."""

from kinescore_ml.takes.proposal import Part, propose

__all__ = ["Part", "propose"]
