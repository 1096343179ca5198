"""Grids of training runs or scenario runs."""
