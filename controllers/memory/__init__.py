"""A model of a gerbil that remembers how the landmarks stood round the food, and plans its way there."""
