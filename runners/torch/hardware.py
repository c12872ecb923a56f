"""What a report says of a torch device. Only an NPU gives a device result."""

NPU = "npu"
DEVICE_ERROR = "device_error"


def subject_of(function: str, device: str, hardware: str) -> str:
    where = f"{device} ({hardware}, real hardware)" if hardware else f"{device} (no accelerator)"
    return f"{function} on {where}"


def caveat_of(hardware: str) -> str:
    where = f"on real hardware, {hardware}, which is not an NPU" if hardware else "on the CPU"
    return f"The function ran {where}, so a pass does not show what it does on an Ascend device."
