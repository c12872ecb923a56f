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

    @property
    def title(self) -> str:
        return f"{self.backend} backend" + ("" if self.on_device else ": not a device result")

    @property
    def conditions(self) -> str:
        return f"contract of {self.soc}, tier {self.tier}, seed {self.seed}, policy {self.policy}"

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format": RESULTS_FORMAT, **asdict(self)}, indent=1) + "\n", encoding="utf-8")
