/* The two phases of every operator, and the movement of elements between device memory and a kernel. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "sim.h"

enum { CANNOT_REPEAT = 561000, MOST_ABANDONED = 1024 };

static aclOpExecutor *unrepeatable; /* the last that could not be made repeatable, unless phase 2 has got it since */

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
    if (executor == unrepeatable)
        unrepeatable = NULL;
    if (!plan.is_repeatable)
        delete_object(executor, "executor");
    if (size != plan.workspace_size || (size && !device_memory((uint64_t)workspace, size)) || (uint64_t)workspace % 32)
        return violation("phase 2 did not get the workspace that phase 1 asked for");
    int32_t status = enqueue(stream, &plan, (uint64_t)workspace);
    return status == OK && plan.reshapes ? aclrtSynchronizeStream(stream) : status;
}

/* A caller has no way to free such an executor, so it is no leak until a process has left very many. */
void forget_abandoned_executor(void)
{
    static int abandoned;
    if (unrepeatable && delete_object(unrepeatable, "executor") && ++abandoned > MOST_ABANDONED)
        violation("one process has abandoned more than %d executors", MOST_ABANDONED);
    unrepeatable = NULL;
}

/* CANN refuses this for several kinds of executor. One that sets the shape of its output stands for them here. */
EXPORT int32_t aclSetAclOpExecutorRepeatable(aclOpExecutor *executor)
{
    REQUIRE(executor, INNER_ERROR);
    if (!is_live(executor, "executor"))
        return INVALID_ARGUMENT;
    if (executor->reshapes) {
        if (executor != unrepeatable)
            forget_abandoned_executor();
        unrepeatable = executor;
        return refuse(CANNOT_REPEAT, "the executor cannot be repeated");
    }
    executor->is_repeatable = true;
    return OK;
}

EXPORT int32_t aclDestroyAclOpExecutor(aclOpExecutor *executor)
{
    REQUIRE(executor, INNER_ERROR);
    if (is_live(executor, "executor") && !executor->is_repeatable)
        return violation("aclDestroyAclOpExecutor got an executor that is not repeatable");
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
    bool is_packed = bits_of(tensor->dtype) == 4, has_rows = !cut && tensor->rank && !is_blocked(tensor);
    int64_t length = has_rows ? tensor->dims[tensor->rank - 1] : 1, step = has_rows ? tensor->strides[tensor->rank - 1] : 0;
    for (int64_t element = 0, place = 0, row_end = 0; element < size; element++, place += step) {
        if (element == row_end) {
            place = cut_place(tensor, element, cut);
            row_end += length;
        }
        if (place < 0)
            return false;
        int shift = place % 2 * 4;
        if (is_packed && to_device)
            storage[place / 2] = (storage[place / 2] & (0xF0 >> shift)) | (elements[element] & 15) << shift;
        else if (is_packed)
            elements[element] = storage[place / 2] >> shift & 15;
        else if (to_device)
            memcpy(storage + place * width, elements + element * width, width);
        else
            memcpy(elements + element * width, storage + place * width, width);
    }
    return true;
}

/* What a kernel gets of a tensor. */
struct row {
    uint8_t *elements;
    bool is_copy;      /* or else it is the device memory itself */
    int64_t size, wrap; /* bytes; a cut offset comes back to the start after `wrap` */
    uint8_t *beyond;   /* what lay after the wrap, which the kernel cannot reach */
};

static int64_t least(int64_t left, int64_t right) { return left < right ? left : right; }

/* A tensor that lies in a row is not copied, so a case past 2^32 elements fits the host. False as for `transfer`. */
static bool open_row(struct row *row, const aclTensor *tensor, enum Cut cut)
{
    int64_t last = size_of(tensor) - 1, width = width_of(tensor), size = (last + 1) * width;
    bool is_moved = size && cut_place(tensor, last, cut) != place_of(tensor, last);
    bool wraps = !tensor->offset && (cut == OFFSET_IN_UINT32 || cut == BYTE_OFFSET_IN_UINT32);
    if (!size || bits_of(tensor->dtype) == 4 || !is_row_major(tensor) || (is_moved && !wraps)) {
        *row = (struct row){malloc(size + 1), .is_copy = true};
        return transfer(tensor, row->elements, false, cut);
    }
    uint8_t *elements = device_memory(tensor->address, storage_bytes(tensor)) + tensor->offset * width;
    *row = (struct row){elements, .size = size, .wrap = !is_moved ? size : cut == OFFSET_IN_UINT32 ? width << 32 : 1LL << 32};
    if (is_moved)
        row->beyond = memcpy(malloc(size - row->wrap), elements + row->wrap, size - row->wrap);
    for (int64_t at = row->wrap; at < size; at += row->wrap)
        memcpy(elements + at, elements, least(row->wrap, size - at));
    return true;
}

static void close_row(struct row *row, const aclTensor *tensor, bool is_written, enum Cut cut)
{
    if (row->is_copy && is_written)
        transfer(tensor, row->elements, true, cut);
    for (int64_t at = row->wrap; is_written && at < row->size; at += row->wrap)
        memcpy(row->elements, row->elements + at, least(row->wrap, row->size - at));
    if (row->beyond)
        memcpy(row->elements + row->wrap, row->beyond, row->size - row->wrap);
    free(row->is_copy ? row->elements : row->beyond);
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

    struct row rows[count + 1];
    void *data[MAX_TENSORS] = {0};
    enum Cut cut = planted_cut();
    bool is_within = true;
    for (int each = 0; each < count; each++)
        if (plan->tensors[each]) {
            is_within &= open_row(&rows[each], plan->tensors[each], cut);
            data[each] = rows[each].elements;
        }
    int32_t status = is_within ? plan->kernel(plan, data, device_memory(workspace, plan->workspace_size)) : OK;
    for (int each = 0; each < count; each++)
        if (plan->tensors[each])
            close_row(&rows[each], plan->tensors[each], each >= plan->inputs && is_within, cut);
    if (!is_within)
        return refuse(CORE_EXCEPTION, "the kernel used an address before the start of a tensor");
    return status == OK ? plant_after_kernel(plan, workspace) : status;
}
