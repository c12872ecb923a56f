/* Which faults are planted, and those that any operator can have. faults.yaml describes them all. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim.h"

static char names[1024]; /* each between spaces */

EXPORT void opgoldSimPlant(const char *faults) { snprintf(names, sizeof names, " %s ", faults); }

bool planted(const char *fault)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", fault);
    return strstr(names, word) != NULL;
}

int32_t planted_status(int32_t status)
{
    return planted("wrong_status") && (status == INVALID || status == TILING_ERROR) ? 561001 : status;
}

enum Cut planted_cut(void)
{
    return planted("stride_in_uint32")        ? STRIDE_IN_UINT32
           : planted("offset_in_uint32")      ? OFFSET_IN_UINT32
           : planted("offset_in_int32")       ? OFFSET_IN_INT32
           : planted("byte_offset_in_uint32") ? BYTE_OFFSET_IN_UINT32
                                              : NO_CUT;
}

int64_t cut_place(const aclTensor *tensor, int64_t element, enum Cut cut)
{
    if (cut == STRIDE_IN_UINT32) {
        aclTensor narrow = *tensor;
        for (int axis = 0; axis < tensor->rank; axis++)
            narrow.strides[axis] = (uint32_t)tensor->strides[axis];
        return place_of(&narrow, element);
    }
    int64_t place = place_of(tensor, element), bits = bits_of(tensor->dtype);
    if (cut == BYTE_OFFSET_IN_UINT32)
        return place % ((8LL << 32) / bits);
    return cut == OFFSET_IN_UINT32 ? (int64_t)(uint32_t)place : cut == OFFSET_IN_INT32 ? (int64_t)(int32_t)place : place;
}

static int32_t flip(uint64_t address, uint8_t bits)
{
    uint8_t *byte = device_memory(address, 1);
    REQUIRE(byte != NULL, CORE_EXCEPTION);
    *byte ^= bits;
    return OK;
}

static uint64_t address_of(const aclTensor *tensor, int64_t place)
{
    return tensor->address + place * bits_of(tensor->dtype) / 8;
}

int32_t plant_after_kernel(const aclOpExecutor *plan, uint64_t workspace)
{
    static unsigned launches;
    static bool last_input_was_nan;
    const aclTensor *input = plan->tensors[0], *output = plan->tensors[plan->inputs];
    int64_t first = output->offset, row = output->rank ? output->dims[output->rank - 1] : 1;
    while (planted("hang"))
        pause();
    REQUIRE(!planted("device_error"), CORE_EXCEPTION);
    bool follows_nan = last_input_was_nan;
    last_input_was_nan = is_float(input->dtype) && size_of(input) &&
                         isnan(load(input->dtype, device_memory(address_of(input, input->offset), width_of(input)), 0));
    if (planted("stale_on_core") && follows_nan && !last_input_was_nan && is_float(output->dtype) && size_of(output))
        store(output->dtype, device_memory(address_of(output, first), width_of(output)), 0, NAN);
    if (planted("long_float16_rows") && output->dtype == FLOAT16 && row > 255)
        for (int64_t at = 0, size = size_of(output); at < size; at++)
            if (at % row >= row - 8)
                store(FLOAT16, device_memory(address_of(output, place_of(output, at)), 2), 0, 0);
    if (planted("overrun"))
        return flip(output->address + storage_bytes(output), 0xFF);
    if (planted("underrun"))
        return flip(output->address - 1, 0xFF);
    if (planted("gap_overrun") && size_of(output) > 1 && place_of(output, 1) > first + 1)
        return flip(address_of(output, first + 1), 0xFF);
    if (planted("workspace_overrun") && plan->workspace_size)
        return flip(workspace + plan->workspace_size, 0xFF);
    if (planted("input_modified") && size_of(input))
        return flip(address_of(input, place_of(input, 0)), 1);
    if (planted("nondeterministic") && size_of(output) && launches++ % 2)
        return flip(address_of(output, first), 1);
    return OK;
}
