"""torch_npu computes on the CPU where it lacks a kernel, and only warns, once. That must not pass as the device."""

from opgold.runners.observation import Diagnosis

FALLBACK = "fall back to run on the CPU"
CPU_FALLBACK = "cpu_fallback"
WITHOUT_FALLBACK = {"TORCH_NPU_FALLBACK_CPU_DISABLE": "1"}  # older releases lack it


def fallback_in(text: str) -> Diagnosis | None:
    """From an error, a warning or the output of a process."""
    marks = (FALLBACK, *WITHOUT_FALLBACK)
    line = next((line for line in text.splitlines() if any(mark in line for mark in marks)), None)
    return None if line is None else Diagnosis("error", CPU_FALLBACK, f"the device has no kernel: {line.strip()}")
