"""The page that estimates a mean, with its exercises."""

from rltui.errors import InputError
from rltui.mean.playable import Averaging
from rltui.playback.messages import Order
from rltui.playback.playable import Work
from rltui.session.requests import Posed, PoseStep


class PosedAveraging(Averaging):
    def carry_out(self, order: Order) -> Work:
        if not isinstance(order, PoseStep):
            yield from super().carry_out(order)
            return
        from rltui.exercise.posing import of_sample

        run, n = self._run, self.step
        if n >= run.source.length:
            raise InputError("that was the last sample; r goes back to the first")
        run.go_to(n + 1)
        which, after = order.step_size % len(run.schedules), run.now
        run.go_to(n)
        old = float(after.estimators[which]["old"])
        yield Posed("mean", of_sample(run.schedules[which], n + 1, old, after.sample))
