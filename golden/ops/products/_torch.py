"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

from torch import Tensor


def matmul(self: Tensor, mat2: Tensor) -> Tensor:
    return self @ mat2


def bmm(self: Tensor, mat2: Tensor) -> Tensor:
    return self.bmm(mat2)


def addmm(self: Tensor, mat1: Tensor, mat2: Tensor, beta: float, alpha: float) -> Tensor:
    return self.addmm(mat1, mat2, beta=beta, alpha=alpha)
