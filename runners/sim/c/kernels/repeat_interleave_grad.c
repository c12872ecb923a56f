/* aclnnRepeatInterleaveGrad. The workspace holds where each run of the axis starts. */
#include "../sim.h"

static int32_t kernel(const aclOpExecutor *plan, void *const data[], void *workspace)
{
    const aclTensor *y_grad = plan->tensors[0], *repeats = plan->tensors[1], *out = plan->tensors[2];
    int rank = out->rank ? out->rank : 1;
    REQUIRE(plan->numbers[0] >= -rank && plan->numbers[0] < rank && size_of(repeats) > 0, CORE_EXCEPTION);
    int axis = (int)(plan->numbers[0] + rank) % rank;
    int64_t runs = out->rank ? out->dims[axis] : 1, inner = product(out, axis + 1, out->rank);
    int64_t outer = size_of(out) / runs / inner, length = size_of(y_grad) / outer / inner;
    REQUIRE(size_of(repeats) == 1 || size_of(repeats) == runs, CORE_EXCEPTION);

    int64_t *starts = workspace;
    starts[0] = 0;
    for (int64_t run = 0; run < runs; run++) {
        int64_t at = size_of(repeats) == 1 ? 0 : run;
        int64_t count = repeats->dtype == INT32 ? ((int32_t *)data[1])[at] : ((int64_t *)data[1])[at];
        REQUIRE(count >= 0 && count <= length - starts[run], CORE_EXCEPTION);
        starts[run + 1] = starts[run] + count;
    }

    bool skips_zero_counts = planted(inner == 1 ? "zero_repeats_last_axis" : "zero_repeats_inner_axis");
    for (int64_t at = 0, size = size_of(out); at < size; at++) {
        int64_t run = at / inner % runs, line = at / inner / runs * length * inner + at % inner;
        if (skips_zero_counts && starts[run] == starts[run + 1])
            continue;
        float sum = 0;
        for (int64_t position = starts[run]; position < starts[run + 1]; position++)
            sum += load(y_grad->dtype, data[0], line + position * inner);
        store(out->dtype, data[2], at, in_overflow_mode(out->dtype, sum));
    }
    return OK;
}

EXPORT int32_t aclnnRepeatInterleaveGradGetWorkspaceSize(const aclTensor *y_grad, const aclTensor *repeats,
                                                         int64_t axis, const aclTensor *out, uint64_t *workspace_size,
                                                         aclOpExecutor **executor)
{
    REQUIRE(y_grad && repeats && out, NULL_POINTER);
    REQUIRE(soc() == ASCEND950 || is_a2_or_a3(), NO_KERNEL);
    REQUIRE(is_float(y_grad->dtype) && out->dtype == y_grad->dtype, INVALID);
    REQUIRE(repeats->dtype == INT32 || repeats->dtype == INT64, INVALID);
    REQUIRE(counts_as_nd(y_grad) && counts_as_nd(repeats) && counts_as_nd(out), INVALID);
    if (size_of(out) == 0)
        return finish_phase_1((aclOpExecutor){0}, workspace_size, executor);

    int rank = y_grad->rank ? y_grad->rank : 1;
    if (soc() == ASCEND950) /* the tiling of A2 and A3 checks no shape */
        REQUIRE(size_of(repeats) > 0 && rank <= 8, TILING_ERROR);
    if (soc() == ASCEND950 && size_of(repeats) == 1)
        REQUIRE(axis >= -rank && axis < rank && size_of(y_grad) && size_of(y_grad) % size_of(out) == 0, TILING_ERROR);

    int64_t longest = 1;
    for (int each = 0; each < out->rank; each++)
        longest = out->dims[each] > longest ? out->dims[each] : longest;
    aclOpExecutor plan = {kernel, {y_grad, repeats, out}, .inputs = 2, .outputs = 1, .numbers = {axis}};
    plan.workspace_size = (longest + 1) * sizeof(int64_t);
    return finish_phase_1(plan, workspace_size, executor);
}

DEFINE_PHASE_2(aclnnRepeatInterleaveGrad)
