"""Experiments in one process: fast training, probes, sweeps, plots and reports."""
