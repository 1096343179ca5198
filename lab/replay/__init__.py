"""Go through a recorded run again: its commands into the world, or its senses into a controller."""
