"""The parts of `mobots.lab.training`."""
