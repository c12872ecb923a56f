/* For operators without a kernel in C: python_fallback.py reads their descriptors, and is called back as the kernel. */
#include <string.h>

#include "sim.h"

EXPORT int32_t opgoldSimPlan(int32_t (*kernel)(const aclOpExecutor *, void *const[], void *), const aclTensor **tensors,
                             int inputs, int outputs, bool reshapes, uint64_t *size, aclOpExecutor **executor)
{
    if (inputs + outputs > MAX_TENSORS)
        return violation("the simulated device takes at most %d tensors in a call", MAX_TENSORS);
    aclOpExecutor plan = {kernel, .inputs = inputs, .outputs = outputs, .workspace_size = 64, .reshapes = reshapes};
    memcpy(plan.tensors, tensors, (inputs + outputs) * sizeof *tensors);
    return finish_phase_1(plan, size, executor);
}

DEFINE_PHASE_2(opgoldSimLaunch)

EXPORT int32_t opgoldSimRefuse(int32_t status, const char *text) { return refuse(status, text); }

EXPORT bool opgoldSimSaturates(void) { return saturates(); }

EXPORT bool opgoldSimCutsAddresses(void) { return planted_cut() != NO_CUT; }

EXPORT bool opgoldSimRead(const aclTensor *tensor, uint8_t *elements)
{
    if (size_of(tensor) && !device_memory(tensor->address, storage_bytes(tensor)))
        return false;
    return transfer(tensor, elements, false, NO_CUT);
}
