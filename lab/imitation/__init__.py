"""Experiments on path imitation, and its part of a run's report."""
