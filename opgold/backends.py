"""All that a backend in another package needs. See docs/backends.md."""

from opgold.golden.spec.case import Case
from opgold.golden.tensor.arrays import array_of, numpy_dtype, tensor_of
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.backend import Abilities, Backend, Machine, Settings, StatusError
from opgold.runners.observation import Diagnosis, Observation, Runs
from opgold.runners.options import Option
from opgold.system.errors import InputError

__all__ = [
    "Abilities",
    "Backend",
    "Case",
    "Diagnosis",
    "InputError",
    "Machine",
    "Observation",
    "Option",
    "Runs",
    "Settings",
    "StatusError",
    "Tensor",
    "array_of",
    "numpy_dtype",
    "tensor_of",
]
