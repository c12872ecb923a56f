// ArgMaxGrad, with the checks that its tiling has since they were mended.
#pragma once
#include <algorithm>

#include "sim.h"

namespace sim {

// Into zeros. Pages of zeros are left alone, so that the 2 GiB of a negative case take no memory.
inline void copy_sparsely(uint8_t *target, const uint8_t *source, size_t size)
{
    static const uint8_t zeros[4096] = {};
    for (size_t at = 0, length; at < size; at += length)
        if (memcmp(source + at, zeros, length = std::min(sizeof zeros, size - at)))
            memcpy(target + at, source + at, length);
}

inline void arg_max_grad(Call &call)
{
    const Value &var = *call.inputs[0], &indices = *call.inputs[1], &updates = *call.inputs[2];
    auto attribute = call.node.attributes.find("dimension");
    INFER(attribute != call.node.attributes.end() && attribute->second.type == "Int");
    int dtype = var.desc.dtype;
    require_dtype(call, dtype == FLOAT16 || dtype == FLOAT32 || dtype == INT32 || dtype == INT8);
    require_dtype(call, updates.desc.dtype == dtype && indices.desc.dtype == INT32);
    const Dims &dims = var.desc.dims;
    int64_t rank = dims.size(), dimension = std::stoll(attribute->second.json);
    TILE(indices.desc.dims == updates.desc.dims);
    TILE(dimension >= -rank && dimension < rank);
    int64_t axis = (dimension + rank) % rank, length = dims[axis];
    Dims lines = dims;
    lines.erase(lines.begin() + axis);
    TILE(count_of(indices.desc.dims) == count_of(lines));
    if (!planted("any_indices_shape"))
        TILE(indices.desc.dims == lines || (rank == 1 && indices.desc.dims == Dims{1}));
    if (!planted("no_axis_limit"))
        TILE(length <= INT32_MAX);

    uint8_t *y = call.add_output(dtype, dims);
    copy_sparsely(y, var.data.get(), var.size);
    int64_t inner = count_of(Dims(dims.begin() + axis + 1, dims.end())), width = bits_of(dtype) / 8;
    auto positions = reinterpret_cast<const int32_t *>(indices.data.get());
    for (int64_t line = 0, count = count_of(lines); line < count; line++)
        if (int64_t position = positions[line]; position >= 0 && position < length)
            memcpy(y + ((line / inner * length + position) * inner + line % inner) * width,
                   updates.data.get() + line * width, width);
}

}  // namespace sim
