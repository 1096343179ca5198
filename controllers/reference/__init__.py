"""The models with which the thesis compares its animats."""

from .filters import HandWired, RandomFilter
from .resultant import Resultant
from .vector_voting import VectorVoting

__all__ = ["HandWired", "RandomFilter", "Resultant", "VectorVoting"]
