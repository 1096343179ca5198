"""Scenario loading, the supervisor and the command line."""
