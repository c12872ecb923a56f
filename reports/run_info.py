"""What a run was: the heading of every report, stored as run.json."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

RESULTS_FORMAT = 1


@dataclass(frozen=True)
class RunInfo:
    backend: str
    on_device: bool
    soc: str
    seed: int
    tier: str
    policy: str
    started: str
    versions: Mapping[str, str]
    repeat: int = 1
    order: int | None = None  # the seed of the shuffle
    nan_first: bool = False
    chip: str = ""
    devices: tuple[int, ...] = ()
    allow_padding: bool = False
    faults: tuple[str, ...] = ()  # planted in the simulated device

    @property
    def title(self) -> str:
        if self.on_device:
            return f"{self.backend} backend on {self.chip}, CANN {self.versions['CANN']}"
        return f"{self.backend} backend: {'simulated, ' if self.chip else ''}not a device result"

    @property
    def conditions(self) -> str:
        parts = [f"contract of {self.soc}", f"tier {self.tier}", f"seed {self.seed}", f"policy {self.policy}"]
        parts += [f"{self.repeat} runs of each case"] if self.repeat > 1 else []
        parts += [f"shuffled with --order {self.order}"] if self.order is not None else []
        parts += ["a NaN-filled call first"] if self.nan_first else []
        parts += ["writes into the allocator's padding allowed"] if self.allow_padding else []
        parts += [f"planted faults: {' '.join(self.faults)}"] if self.faults else []
        return ", ".join(parts)

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format": RESULTS_FORMAT, **asdict(self)}, indent=1) + "\n", encoding="utf-8")
