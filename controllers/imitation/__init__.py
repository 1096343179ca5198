"""Path imitation: the learner, a hand-built tracker to compare it with, and the facilitator."""
