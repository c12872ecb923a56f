/* The two phases of every operator, and the movement of elements between device memory and a kernel. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "sim.h"

int32_t finish_phase_1(aclOpExecutor plan, uint64_t *workspace_size, aclOpExecutor **executor)
{
    REQUIRE(workspace_size && executor, NULL_POINTER);
    REQUIRE(!planted("kernel_missing"), NO_KERNEL);
    if (planted("crash"))
        raise(SIGSEGV);
    *workspace_size = plan.workspace_size;
    *executor = memcpy(new_object("executor", sizeof plan), &plan, sizeof plan);
    return OK;
}

int32_t phase_2(void *workspace, uint64_t size, aclOpExecutor *executor, void *stream)
{
    if (!is_live(executor, "executor"))
        return INVALID_ARGUMENT;
    aclOpExecutor plan = *executor;
    delete_object(executor, "executor");
    if (size != plan.workspace_size || (size && !device_memory((uint64_t)workspace, size)) || (uint64_t)workspace % 32)
        return violation("phase 2 did not get the workspace that phase 1 asked for");
    int32_t status = enqueue(stream, &plan, (uint64_t)workspace);
    return status == OK && plan.reshapes ? aclrtSynchronizeStream(stream) : status;
}

EXPORT int32_t aclDestroyAclOpExecutor(aclOpExecutor *executor)
{
    REQUIRE(executor, INNER_ERROR);
    return delete_object(executor, "executor") ? OK : INVALID_ARGUMENT;
}

/* False if a cut address lies before the storage. */
bool transfer(const aclTensor *tensor, uint8_t *elements, bool to_device, enum Cut cut)
{
    uint8_t *storage = device_memory(tensor->address, storage_bytes(tensor));
    int width = width_of(tensor);
    int64_t size = size_of(tensor);
    if (size && !cut && bits_of(tensor->dtype) > 4 && is_row_major(tensor)) {
        uint8_t *row = storage + tensor->offset * width;
        memcpy(to_device ? row : elements, to_device ? elements : row, size * width);
        return true;
    }
    if (size && to_device && is_blocked(tensor))
        memset(storage, 0, storage_bytes(tensor));
    for (int64_t element = 0; element < size; element++) {
        int64_t place = cut_place(tensor, element, cut);
        if (place < 0)
            return false;
        int shift = place % 2 * 4;
        if (bits_of(tensor->dtype) == 4 && to_device)
            storage[place / 2] = (storage[place / 2] & (0xF0 >> shift)) | (elements[element] & 15) << shift;
        else if (bits_of(tensor->dtype) == 4)
            elements[element] = storage[place / 2] >> shift & 15;
        else if (to_device)
            memcpy(storage + place * width, elements + element * width, width);
        else
            memcpy(elements + element * width, storage + place * width, width);
    }
    return true;
}

int32_t execute(const aclOpExecutor *plan, uint64_t workspace)
{
    int count = plan->inputs + plan->outputs;
    for (const aclTensor *const *each = plan->tensors; each < plan->tensors + count; each++) {
        if (*each && !is_live(*each, "tensor"))
            return INVALID_ARGUMENT;
        REQUIRE(!*each || !size_of(*each) || device_memory((*each)->address, storage_bytes(*each)), CORE_EXCEPTION);
    }
    if (!plan->kernel)
        return OK;

    void *data[MAX_TENSORS] = {0};
    enum Cut cut = planted_cut();
    bool is_within = true;
    for (int each = 0; each < count; each++)
        if (plan->tensors[each]) {
            data[each] = malloc(size_of(plan->tensors[each]) * width_of(plan->tensors[each]) + 1);
            is_within &= transfer(plan->tensors[each], data[each], false, cut);
        }
    int32_t status = is_within ? plan->kernel(plan, data, device_memory(workspace, plan->workspace_size)) : OK;
    for (int each = 0; each < count; each++) {
        if (each >= plan->inputs && plan->tensors[each] && is_within)
            transfer(plan->tensors[each], data[each], true, cut);
        free(data[each]);
    }
    if (!is_within)
        return refuse(CORE_EXCEPTION, "the kernel used an address before the start of a tensor");
    return status == OK ? plant_after_kernel(plan, workspace) : status;
}
