/* Which faults are planted, and those that any operator can have. faults.yaml describes them all. */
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
    const aclTensor *input = plan->tensors[0], *output = plan->tensors[plan->inputs];
    int64_t first = output->offset;
    while (planted("hang"))
        pause();
    REQUIRE(!planted("device_error"), CORE_EXCEPTION);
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
