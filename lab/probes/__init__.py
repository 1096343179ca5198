"""Where animats search when the goal is gone and the landmarks are rearranged."""

from .arrangements import ARRANGEMENTS, GERBIL_PROBES, Arrangement
from .scorecard import Scorecard, scorecard, train_rivals
from .search import Peak, Search
from .walks import probe

__all__ = [
    "ARRANGEMENTS",
    "GERBIL_PROBES",
    "Arrangement",
    "Peak",
    "Scorecard",
    "Search",
    "probe",
    "scorecard",
    "train_rivals",
]
