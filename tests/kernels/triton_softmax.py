"""A softmax in Triton, with bugs to switch on. Triton reads TRITON_INTERPRET as it loads, so this is a program."""

import sys

import torch
import triton
import triton.language as tl

import opgold

BLOCK = 128


@triton.jit
def softmax_rows(x, out, width, written, LOAD_MASKED: tl.constexpr, STORE_MASKED: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0) * width
    top, total = -float("inf"), 0.0
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        values = tl.load(x + row + columns, columns < width if LOAD_MASKED else columns >= 0, -float("inf"))
        new = tl.maximum(top, tl.max(values))
        total = total * tl.exp(top - new) + tl.sum(tl.exp(values - new))
        top = new
    for start in range(0, written, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        values = tl.load(x + row + columns, columns < width)
        tl.store(out + row + columns, tl.exp(values - top) / total, columns < width if STORE_MASKED else columns >= 0)


def softmax(x):
    out, (rows, width), bug = torch.empty_like(x), x.shape, sys.argv[1]
    written = min(width, BLOCK) if bug == "one_block" else width
    softmax_rows[(rows,)](x, out, width, written, bug != "unmasked_load", bug != "unmasked_store", BLOCK)
    return out


if __name__ == "__main__":
    opgold.check_kernel(softmax, lambda x: x.softmax(-1), [(torch.randn(2, BLOCK),)], seconds=float(sys.argv[2]))
