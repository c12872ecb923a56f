"""The declaration that the upsamplings share, and that of their backward functions."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from opgold import declare
from opgold.declare import Arguments, Attribute, DType, Flag, Ints, Rule, Shape, TensorSpec, dtypes, socs, torch

from . import _images, _linear, _nearest, _scales
from ._images import CHANNELS_FIRST, CHANNELS_LAST, torch_first, torch_laid_out, torch_wide
from ._scales import Axis, Scaled

Table = Mapping[str, Sequence[DType]]
Check = Callable[..., bool]

GRAD_OUT = {"gradOut": "grad_output"}
SIZES = "aclIntArray *outputSize, aclIntArray *inputSize"
FORMATS = {1: ("NCL", "ND"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC", "ND")}
_LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
_LONGEST, _LONGEST_BLURRED = 2**20, 2**14
_NOTE = (
    "A scale that is not positive counts as absent, and the ratio of the lengths is used instead. The factor `scaled` "
    "gives that ratio as `exact`, or with half a pixel more as `beyond`."
)
_CHANNELS_LAST_NOTE = "With `channels_last`, a tensor has that order in its shape too."


def _axes(given: Arguments) -> list[Axis]:
    """None where a negative case has no two images."""
    old, new = (given[name] for name in (("self", "out") if "self" in given else ("grad_input", "grad_output")))
    if not all(each and each.size and _scales.NAMES.get(each.rank - 2, [""])[0] in given for each in (old, new)):
        return []
    return _scales.axes_of(old, new, given) if old.rank == new.rank else []


def _scales_are_agreed(reading: Collection[str]) -> Check:
    def scales_are_agreed(soc: str, **given: Any) -> bool:
        """
        Scales that do not give the output's lengths, which aclnnUpsampleBilinear2d.md and similar documents forbid, and
        scales for only some axes. Also a scale other than the ratio of the lengths where kernels ignore it: on an axis
        that keeps or doubles its length, in float64 and uint8, and on the SoCs whose function may drop the scale.
        """
        axes, main = _axes(given), given.get("self") or given.get("grad_output")
        is_read = soc in reading and bool(main and main.dtype in declare.FLOATS)
        agreed = (each.is_by_sizes or (is_read and each.new not in (each.old, 2 * each.old)) for each in axes)
        return all(agreed) and all(each.fits for each in axes) and len({each.scale > 0 for each in axes}) < 2

    return scales_are_agreed


def lengths_as_documented(**given: Any) -> bool:
    """An axis of the image longer than 2^20, the limit in aclnnUpsampleNearest2d.md and most similar documents."""
    return all(max(each.old, each.new) <= _LONGEST for each in _axes(given))


def places_are_sharp(align_corners: bool, **given: Any) -> bool:
    """
    An axis longer than 2^14 whose ratio is not a power of two. resize_linear_simt_ncl.h and its like compute a position
    in float32, which then leaves too few digits of a weight to judge.
    """
    blurred = (each for each in _axes(given) if math.frexp(_linear.ratio_of(each, align_corners))[0] not in (0, 0.5))
    return all(each.old * math.sqrt(max(each.new / each.old, 1)) <= _LONGEST_BLURRED for each in blurred)


def shrinks_by_at_most(most: int, given: Arguments) -> bool:
    return all(each.ratio <= most for each in _axes(given))


def grows_by_at_most(most: int, given: Arguments) -> bool:
    return all(1 / each.ratio <= most for each in _axes(given))


def torch_sampled(x: "torch.Tensor", like: TensorSpec, given: Arguments) -> "torch.Tensor":
    dims = like.rank - 2
    options = [given["align_corners"]] if "align_corners" in given else []
    function = getattr(torch.ops.aten, f"upsample_{_LINEAR[dims] if options else 'nearest'}{dims}d")
    found = function(torch_first(x, like), given["output_size"], *options, *_scales.for_torch(dims, given))
    return torch_laid_out(found, like)


def torch_gradient(gradient: "torch.Tensor", like: TensorSpec, given: Arguments, *, widened: bool) -> "torch.Tensor":
    found = declare.torch_gradient(lambda x: torch_sampled(x, like, given), like.shape, gradient, widened=widened)
    return found.contiguous()


def _sampled_in_torch(self: "torch.Tensor", out: TensorSpec, **given: Any) -> "torch.Tensor":
    if self.is_floating_point():
        return torch_sampled(torch_wide(self), out, given)
    # Bits that are only copied come as integers, which torch does not upsample. So it upsamples their positions.
    for axis in _scales.axes_of(replace(out, shape=tuple(self.shape)), out, given):
        pixels = torch.arange(axis.old, dtype=torch.float32, device=self.device).view(1, 1, -1)
        sources = torch.ops.aten.upsample_nearest1d(pixels, [axis.new], axis.scale if axis.scale > 0 else None)
        self = self.index_select(axis.at, sources.flatten().long())
    return self


def _gradient_in_torch(grad_output: "torch.Tensor", grad_input: TensorSpec, **given: Any) -> "torch.Tensor":
    return torch_gradient(grad_output, grad_input, given, widened=True)


def _format(dims: int, channels_last: bool) -> str:
    return CHANNELS_LAST[dims] if channels_last and dims in CHANNELS_LAST else CHANNELS_FIRST[dims]


def _operator(
    dims: int,
    linear: bool,
    tensors: tuple[str, str],
    *,
    attributes: Sequence[Attribute],
    rules: Sequence[Rule],
    formats: Sequence[str] = (),
    no_scale: float = 0.0,
    reads_scales: Collection[str] = (socs.ASCEND950,),
    no_factors: Sequence[str] = (),
    well_defined: Sequence[Check] = (),
    notes: Sequence[str] = (),
    **more: Any,
) -> Callable[..., declare.Declaration]:
    """The rules of formats are unchecked, unless `statuses` has them."""
    main, scales = tensors[0], _scales.NAMES[dims]
    sizes = [each.name for each in attributes if each.pointer]
    of_places: list[Check] = [places_are_sharp] if linear else []
    usual = [
        declare.rank_in(main, [dims + 2]),
        declare.count_in("output_size", [dims]),
        declare.each_positive("output_size"),
        declare.format_in([main], formats or FORMATS[dims], declare.UNCHECKED),
        declare.same_format(tensors, declare.UNCHECKED).but(needs=[f"{name}_count" for name in sizes]),
    ]
    return declare.operator(
        attributes=[
            *attributes,
            *[Attribute("align_corners", Flag, default=False)] * linear,
            *(Attribute(name, declare.Real, default=no_scale) for name in scales),
        ],
        rules=[*usual, *rules],
        no_factors=[*scales, *no_factors],
        quantities=[declare.size_of("planes", main, 0, 2), declare.size_of("elements", tensors[1])],
        skips_empty=True,
        well_defined=[_scales_are_agreed(reads_scales), lengths_as_documented, *of_places, *well_defined],
        notes=(*(_linear.NOTES if linear else [_nearest.NOTE]), _NOTE, *[_CHANNELS_LAST_NOTE] * (dims > 1), *notes),
        **more,
    )


@declare.rule("no axis of self is empty, except the batch", needs=["self_rank"])
def image_not_empty(self: TensorSpec) -> bool:
    return all(self.shape[1:])


def _resized(self: TensorSpec, output_size: Ints) -> Shape:
    return _images.resized(self, output_size)


def forward(
    dims: int,
    table: Table,
    *,
    linear: bool,
    rules: Sequence[Rule] = (),
    wrong_shape: declare.Status = declare.INVALID,
    output_size: Attribute = Attribute("output_size", Ints, pointer=True),  # noqa: B008
    **more: Any,
) -> Callable[..., declare.Declaration]:
    def factors(
        dtype: DType, shape: Shape, output_size: Ints, scaled: Scaled = "no", channels_last: Flag = False, **more: Any
    ) -> Arguments:
        """`shape` has the channels first, also with `channels_last`, which is for 2d and 3d."""
        self = _images.random_image(dtype, shape, more.get("range"), _format(dims, channels_last))
        return {"self": self, **_scales.chosen(scaled, shape[2:], output_size or (), dims)}

    needs, format = ["self_rank", "output_size_positive"], CHANNELS_FIRST[dims]
    out = declare.tensor(_resized, like="self", format_of="self", format=format, needs=needs, wrong_shape=wrong_shape)
    return _operator(
        dims,
        linear,
        ("self", "out"),
        inputs={"self": declare.tensor(dtypes=table, copied=not linear, format=format)},
        attributes=[output_size],
        outputs={"out": out},
        rules=[image_not_empty, *rules],
        in_torch=_sampled_in_torch,
        factors=factors,
        work=(lambda self, out: 2**dims * (self.size + out.size)) if linear else None,
        **more,
    )


def input_shape(grad_output: TensorSpec, input_size: Ints) -> Shape:
    """`input_size` is in the order of the tensor in 2d, but has the channels first in 3d."""
    return _images.laid_out(input_size, grad_output) if len(input_size) == 5 else input_size


@declare.rule("the lengths of the image in input_size are positive", needs=["input_size_count", "grad_output_rank"])
def input_size_positive(grad_output: TensorSpec, input_size: Ints) -> bool:
    shape = input_shape(grad_output, input_size)
    return all(shape[axis] > 0 for axis in _images.image_axes(grad_output))


@declare.rule(
    "grad_output has the batch and the channels of input_size, and the lengths of output_size",
    needs=[input_size_positive, "output_size_positive"],
)
def grad_output_shape(grad_output: TensorSpec, output_size: Ints, input_size: Ints) -> bool:
    leading = _images.channels_first(input_shape(grad_output, input_size), grad_output)[:2]
    return grad_output.shape == _images.laid_out((*leading, *output_size), grad_output)


def only_in_the_image(grad_input: TensorSpec, grad_output: TensorSpec) -> bool:
    """For the functions that compare nothing of the result but its batch and channels."""
    leading = [_images.channels_first(each.shape, grad_output)[:2] for each in (grad_input, grad_output)]
    return grad_input.rank != grad_output.rank or leading[0] == leading[1]


def backward(
    dims: int,
    table: Table,
    *,
    linear: bool,
    rules: Sequence[Rule] = (),
    attributes: Sequence[Attribute] = (),
    wrong_shape: declare.Status = declare.INVALID,
    **more: Any,
) -> Callable[..., declare.Declaration]:
    def factors(
        dtype: DType,
        shape: Shape,
        output_size: Ints,
        range: declare.Range | None,
        scaled: Scaled = "no",
        channels_last: Flag = False,
    ) -> Arguments:
        """`shape` is the shape of the result, with the channels first. `channels_last` is for 2d and 3d."""
        lengths = [max(each, 1) for each in (*output_size, *[1] * dims)[:dims]]
        gradient = _images.random_image(dtype, (*shape[:2], *lengths), range, _format(dims, channels_last))
        size = _images.laid_out(shape, gradient) if dims == 2 else shape
        return {"grad_output": gradient, "input_size": size, **_scales.chosen(scaled, shape[2:], output_size, dims)}

    result = declare.tensor(
        input_shape,
        like="grad_output",
        format_of="grad_output",
        format=CHANNELS_FIRST[dims],
        needs=[grad_output_shape],
        wrong_shape=wrong_shape,
    )
    return _operator(
        dims,
        linear,
        ("grad_output", "grad_input"),
        inputs={"grad_output": declare.tensor(dtypes=table, format=CHANNELS_FIRST[dims])},
        attributes=[*(Attribute(name, Ints, pointer=True) for name in ("output_size", "input_size")), *attributes],
        outputs={"grad_input": result},
        rules=[declare.count_in("input_size", [dims + 2]), input_size_positive, grad_output_shape, *rules],
        accuracy="sum",
        in_torch=_gradient_in_torch,
        factors=factors,
        no_factors=["input_size"],
        work=lambda grad_output, grad_input: (2**dims if linear else 1) * (grad_output.size + grad_input.size),
        **more,
    )


def as_image(shape: Shape) -> Shape:
    """Of one row, as a 1d call goes to a 2d kernel."""
    return (*shape[:2], 1, *shape[2:])


def size_input(lengths: Ints) -> TensorSpec:
    return declare.constant(dtypes.INT32, lengths)


def kernel(
    type: str,
    ports: Mapping[str, str | None],
    write: Callable[..., Arguments],
    output: str = "y",
    on: Collection[str] = (socs.ASCEND950,),
    **more: Any,
) -> declare.Kernel:
    node = declare.Node(output, dict.fromkeys(on, declare.FLOATS), type=type, in_tables=False, **more)
    return declare.Kernel(declare.snake_case(type), ports, write=write, node=node)


CHANNELS_ARE_LAST = {
    "the API transposes channels that are last": lambda **given: _images.is_channels_last(
        given.get("self") or given["grad_output"]
    )
}
