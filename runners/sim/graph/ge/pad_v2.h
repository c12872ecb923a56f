// PadV2, as its documents promise it: with complex dtypes, and an optional constant.
#pragma once
#include <algorithm>

#include "sim.h"

namespace sim {

inline bool pad_takes(int dtype)
{
    if (dtype == COMPLEX64 || dtype == COMPLEX128)
        return !planted("complex_pad_refused");
    bool from_a2 = soc() == "ascend910b" || soc() == "ascend910_93";
    return dtype != INT4 && (soc() == "ascend950" || (dtype < HIFLOAT8 && (dtype != BFLOAT16 || from_a2)));
}

inline Dims integers_of(const Value &tensor)
{
    int64_t count = count_of(tensor.desc.dims);
    auto narrow = reinterpret_cast<const int32_t *>(tensor.data.get());
    auto wide = reinterpret_cast<const int64_t *>(tensor.data.get());
    return tensor.desc.dtype == INT32 ? Dims(narrow, narrow + count) : Dims(wide, wide + count);
}

// Row by row. The last axis counts units of `width` bytes.
inline void pad_rows(const uint8_t *x, const Dims &from, uint8_t *y, const Dims &to, const Dims &before, size_t width)
{
    size_t last = from.size() - 1;
    int64_t start = std::max<int64_t>(-before[last], 0), end = std::min(from[last], to[last] - before[last]);
    for (int64_t row = 0, rows = start < end ? count_of(from) / from[last] : 0; row < rows; row++) {
        int64_t rest = row, target = start + before[last], stride = to[last];
        bool is_kept = true;
        for (size_t axis = last; axis-- > 0; rest /= from[axis], stride *= to[axis]) {
            int64_t position = rest % from[axis] + before[axis];
            is_kept &= position >= 0 && position < to[axis];
            target += position * stride;
        }
        if (is_kept)
            memcpy(y + target * width, x + (row * from[last] + start) * width, (end - start) * width);
    }
}

inline void pad_v2(Call &call)
{
    const Value &x = *call.inputs[0], &paddings = *call.inputs[1], *constant = call.inputs[2];
    INFER(constant || !planted("pad_constant_required"));
    INFER(paddings.desc.dtype == INT32 || paddings.desc.dtype == INT64);
    Dims from = x.desc.dims, pads = integers_of(paddings), to, before;
    INFER(!from.empty() && pads.size() == 2 * from.size());
    for (size_t axis = 0; axis < from.size(); axis++) {
        before.push_back(pads[2 * axis]);
        to.push_back(from[axis] + pads[2 * axis] + pads[2 * axis + 1]);
        INFER(to[axis] >= 0);
    }
    int dtype = x.desc.dtype;
    require_dtype(call, pad_takes(dtype));
    TILE(from.size() <= 8);
    for (size_t at = 0; at < pads.size(); at++)
        TILE(from[at / 2] + pads[at] >= 0 && (pads[at] >= 0 || dtype < HIFLOAT8));

    uint8_t *y = call.add_output(dtype, to), fill[16] = {};
    size_t width = (bits_of(dtype) + 7) / 8;
    if (constant)
        memcpy(fill, constant->data.get(), std::min(width, constant->size));
    if (bits_of(dtype) == 4) {  // it moves whole bytes
        TILE(from.back() % 2 == 0 && before.back() % 2 == 0 && pads.back() % 2 == 0);
        from.back() /= 2, to.back() /= 2, before.back() /= 2;
        fill[0] = (fill[0] & 15) * 0x11;
    }
    for (int64_t at = 0, count = count_of(to); at < count; at++)
        memcpy(y + at * width, fill, width);
    pad_rows(x.data.get(), from, y, to, before, width);
}

}  // namespace sim
