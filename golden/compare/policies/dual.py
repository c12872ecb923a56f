"""The dual benchmark, as CANN's test kit has it: the errors of an output over those of a peer implementation."""

import numpy as np

from opgold.golden.compare.policies.constants import Constants
from opgold.golden.compare.policies.names import DUAL
from opgold.golden.compare.policies.pairs import Criterion, Measures, Moments, Pairs
from opgold.golden.compare.verdict import Gate
from opgold.golden.numerics.results import same

_RATIOS = dict(zip(DUAL, [(10, 2, 2), (5, 1.5, 1.5), (2, 1.2, 1.2)], strict=True))  # MARE, MERE, RMSE
_SMALL_ERRORS_RATIO = 2


class Dual(Criterion):
    allows_bad_elements = True

    def __init__(self, level: str, constants: Constants) -> None:
        self.comparison, self._constants = level, constants
        self._own, self._peers = Moments(), Moments()
        self._own_small_errors = self._peers_small_errors = self._disagreements = 0

    def measure(self, pairs: Pairs) -> Measures:
        assert pairs.peer
        found, golden, peer = pairs.found, pairs.higher_precision, pairs.widened(pairs.peer)
        error, peers_error = pairs.distance_to(golden), np.abs(peer - golden)
        finite = np.isfinite(found) & np.isfinite(golden) & np.isfinite(peer)
        disagrees = ~(finite | pairs.excused | same(found, peer) | (~np.isfinite(golden) & same(found, golden)))
        self._disagreements += int(np.count_nonzero(disagrees))

        counted, is_small = finite & ~pairs.excused, np.abs(golden) < self._constants.small
        self._own.add(error, golden, counted & ~is_small)
        self._peers.add(peers_error, golden, counted & ~is_small)
        own, peers = (counted & is_small & (each > self._constants.small_error) for each in (error, peers_error))
        self._own_small_errors += int(np.count_nonzero(own))
        self._peers_small_errors += int(np.count_nonzero(peers))
        return Measures(disagrees | (own & ~peers), error)

    def gates(self) -> tuple[Gate, ...]:
        own, peers = ((each.mare, each.mere, each.rmse) for each in (self._own, self._peers))
        figures = zip(("MARE", "MERE", "RMSE"), own, peers, _RATIOS[self.comparison], strict=True)
        small_errors = self._own_small_errors / max(self._peers_small_errors, 1)
        return (
            *(
                Gate(f"{name} over the peer's", ours / max(theirs, self._constants.small), most)
                for name, ours, theirs, most in figures
            ),
            Gate("errors in small values over the peer's", small_errors, _SMALL_ERRORS_RATIO),
            Gate("disagreements with the peer over a NaN or an infinity", self._disagreements, 0),
        )
