/* aclnnArgMaxGrad, as a vendor package would generate it. */
#include <string.h>

#include "../sim.h"

static int32_t kernel(const aclOpExecutor *plan, void *const data[], void *workspace)
{
    const aclTensor *var = plan->tensors[0];
    const int32_t *indices = data[1];
    int axis = (int)plan->numbers[0], width = width_of(var);
    int64_t length = var->dims[axis], inner = product(var, axis + 1, var->rank);
    for (int64_t at = 0, size = size_of(var); at < size; at++) {
        int64_t line = at / (length * inner) * inner + at % inner;
        bool selected = indices[line] == at / inner % length;
        memcpy((char *)data[3] + at * width, selected ? (char *)data[2] + line * width : (char *)data[0] + at * width,
               width);
    }
    return OK;
}

static bool is_squeezed(const aclTensor *indices, const aclTensor *var, int axis)
{
    if (var->rank == 1)
        return indices->rank <= 1;
    bool same = indices->rank == var->rank - 1;
    for (int each = 0; same && each < indices->rank; each++)
        same = indices->dims[each] == var->dims[each + (each >= axis)];
    return same;
}

EXPORT int32_t aclnnArgMaxGradGetWorkspaceSize(const aclTensor *var, const aclTensor *indices, const aclTensor *updates,
                                               int64_t dimension, const aclTensor *out, uint64_t *workspace_size,
                                               aclOpExecutor **executor)
{
    REQUIRE(var && indices && updates && out, NULL_POINTER);
    REQUIRE(soc() != ASCEND310B && soc() != ASCEND310P, NO_KERNEL);
    REQUIRE(var->dtype == FLOAT16 || var->dtype == FLOAT32 || var->dtype == INT32 || var->dtype == INT8, INVALID);
    REQUIRE(updates->dtype == var->dtype && out->dtype == var->dtype && indices->dtype == INT32, INVALID);
    REQUIRE(counts_as_nd(var) && counts_as_nd(indices) && counts_as_nd(updates) && counts_as_nd(out), INVALID);
    if (size_of(out) == 0)
        return finish_phase_1((aclOpExecutor){0}, workspace_size, executor);

    REQUIRE(same_shape(indices, updates), TILING_ERROR);
    REQUIRE(dimension >= -var->rank && dimension < var->rank, TILING_ERROR);
    int axis = (int)(dimension + var->rank) % var->rank;
    REQUIRE(size_of(indices) == product(var, 0, axis) * product(var, axis + 1, var->rank), TILING_ERROR);
    if (!planted("any_indices_shape"))
        REQUIRE(is_squeezed(indices, var, axis), TILING_ERROR);
    if (!planted("no_axis_limit"))
        REQUIRE(var->dims[axis] <= INT32_MAX, TILING_ERROR);
    if (size_of(out) != size_of(var))
        return violation("an output of the wrong size, which no device checks, reached aclnnArgMaxGrad");
    aclOpExecutor plan = {kernel, {var, indices, updates, out}, .inputs = 3, .outputs = 1, .numbers = {axis}};
    return finish_phase_1(plan, workspace_size, executor);
}

DEFINE_PHASE_2(aclnnArgMaxGrad)
