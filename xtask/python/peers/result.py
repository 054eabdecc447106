"""Every side's figures on one workload, and what follows from them."""

from dataclasses import dataclass, field

from .timing import Timing, Unfinished
from .workloads import Workload


@dataclass(frozen=True)
class Result:
    name: str
    workload: Workload
    shape: dict[str, int]
    peers: dict[str, Timing | Unfinished]
    ours: Timing
    from_python: Timing = field(default_factory=dict)

    @property
    def finished(self) -> dict[str, Timing]:
        return {peer: entry for peer, entry in self.peers.items() if not isinstance(entry, Unfinished)}

    @property
    def floor(self) -> float:
        """The least score that counts."""
        return max(timing["score"] for timing in self.finished.values()) - self.workload.slack

    def fastest(self, phase: str) -> str:
        return min((timing[phase], peer) for peer, timing in self.finished.items() if timing["score"] >= self.floor)[1]

    def ratio(self, phase: str) -> float:
        return self.finished[self.fastest(phase)][phase] / self.ours[phase]

    def ratio_in_python(self, phase: str) -> float:
        return self.ratio(phase) * self.ours[phase] / self.from_python[phase]

    def verdicts(self) -> list[tuple[bool, str]]:
        """Each verdict, with whether it holds."""
        score = self.ours["score"]
        verdicts = [(False, f"{self.name} score {score:.4f} < {self.floor:.4f}")] if score < self.floor else []
        for phase, wanted in self.workload.wanted.items():
            ratio = self.ratio(phase)
            verdicts.append((ratio >= wanted, f"{self.name} {phase} {ratio:.2f}x of {wanted}x"))
        return verdicts
