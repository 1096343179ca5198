"""Direct, intensity-coded animats whose filter is given, not learned (the thesis's section 4.5.4)."""

from typing import Annotated

from msgspec import Meta

from ..animats.thesis import ThesisLearner

SIDE = 15  # receptors on each side of the filter's centre


class HandWired(ThesisLearner):
    """A step: `weight` on one side of its centre, and its negative on the other. The thesis gives no size."""

    needs = ("vision",)

    def __init__(self, weight: Annotated[float, Meta(ge=-1000, le=1000)] = 0.5) -> None:
        super().__init__(coding="intensity", hidden=0, learn=False)
        self.weight = weight

    def start(self) -> None:
        super().start()
        if self.get_state() is None:
            signs = self.signs()
            self.set_state({"filter": [[[self.weight * sign for sign in (*signs[:SIDE], 0, *signs[SIDE:])]]]})

    def signs(self) -> list[int]:
        return [-1] * SIDE + [1] * SIDE


class RandomFilter(HandWired):
    """The step's weights in a random order: still balanced, but without coherence."""

    def signs(self) -> list[int]:
        return self.rng.permutation(super().signs()).tolist()
