"""The aclnn functions and the kernels that reach a pad or its gradient."""

from collections.abc import Sequence

from opgold import declare
from opgold.declare import Arguments, Ints, NotCoveredError, TensorSpec, dtypes, socs

from ._axes import is_batched, pairs_reversed


def functions(prototype: str, besides_2d: Sequence[int]) -> list[declare.Prototype]:
    """`prototype` has a place for the number of axes. The 2d function gets any `padding` that fits no other."""

    def for_axes(axes: int) -> declare.Prototype:
        return declare.aclnn(prototype.format(axes), when=lambda padding: len(padding) == 2 * axes)

    return [*map(for_axes, besides_2d), declare.aclnn(prototype.format(2))]


def kernel_pads(rank: int, padding: Ints, *, in_pairs: bool = False) -> TensorSpec:
    """A kernel has a pair of pads for each axis. With `in_pairs`, they are a matrix."""
    flat = [0] * (2 * rank - len(padding)) + pairs_reversed(padding)
    return declare.listed(dtypes.INT64, (rank, 2) if in_pairs else (len(flat),), flat)


def kernel(
    name: str,
    data: str,
    attributes: Arguments,
    *,
    default_mode: str | None = None,
    fewest_axes: int = 1,
    batched_axes: int | None = None,
    only_on: Sequence[str] = socs.SOCS,
    in_pairs: bool = False,
    has_constant: bool = False,
    node: declare.Node | None = None,
) -> declare.Kernel:
    """It gets `data` as x. With `batched_axes`, it takes only calls that pad so many axes and have a batch axis."""

    def read(
        x: TensorSpec,
        paddings: TensorSpec,
        constant_values: TensorSpec | None = None,  # only the constant mode reads it
        mode: str | None = default_mode,
        paddings_contiguous: bool = True,
    ) -> Arguments:
        if mode != attributes.get("mode"):
            raise NotCoveredError(f"it has no mode {mode!r}")
        flat = paddings.integers()
        if len(flat) != 2 * x.rank:
            raise NotCoveredError("it needs two pads for each axis")
        lefts, rights = (flat[::2], flat[1::2]) if paddings_contiguous else (flat[: x.rank], flat[x.rank :])
        pairs = list(zip(lefts, rights, strict=True))[::-1]
        axes = max([fewest_axes, x.rank - 2, *(at + 1 for at, pair in enumerate(pairs) if any(pair))])
        if axes > min(x.rank - 1, 3):
            raise NotCoveredError("it pads up to three last axes, after one or two others")
        return {"padding": [pad for pair in pairs[:axes] for pad in pair]}

    def write(self: TensorSpec, padding: Ints, soc: str) -> Arguments:
        if soc not in only_on:
            raise NotCoveredError(f"{soc} has no {name}")
        if batched_axes and not (len(padding) == 2 * batched_axes and is_batched(self, padding)):
            raise NotCoveredError(f"{name} takes only {batched_axes}d calls with a batch axis")
        return {"paddings": kernel_pads(self.rank, padding, in_pairs=in_pairs), **attributes}

    inputs = {"x": data, "paddings": None} | ({"constant_values": None} if has_constant else {})
    return declare.Kernel(name, inputs, read, write, node=node)
