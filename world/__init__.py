"""Arenas, sensors, tasks and the two engines. No sockets."""
