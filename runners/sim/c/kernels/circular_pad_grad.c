/* aclnnCircularPad2dBackward and 3d. The sums are kept in the workspace, in float32. */
#include <string.h>

#include "../sim.h"

static int64_t cropped(int64_t pad) { return pad < 0 && is_a2_or_a3() ? -pad : 0; } /* ascend950 wraps the whole axis */

static int32_t kernel(const aclOpExecutor *plan, void *const data[], void *workspace)
{
    const aclTensor *grad = plan->tensors[0], *out = plan->tensors[1];
    float *sums = memset(workspace, 0, plan->workspace_size);
    int64_t starts[MAX_RANK], periods[MAX_RANK];
    for (int axis = 0; axis < out->rank; axis++) {
        starts[axis] = cropped(plan->numbers[2 * axis]);
        periods[axis] = out->dims[axis] - starts[axis] - cropped(plan->numbers[2 * axis + 1]);
        REQUIRE(periods[axis] > 0 || size_of(grad) == 0, CORE_EXCEPTION);
    }
    for (int64_t at = 0, size = size_of(grad); at < size; at++) {
        int64_t rest = at, target = 0, stride = 1;
        for (int axis = out->rank - 1; axis >= 0; rest /= grad->dims[axis], stride *= out->dims[axis], axis--) {
            int64_t shifted = rest % grad->dims[axis] - plan->numbers[2 * axis] - starts[axis];
            target += stride * (starts[axis] + (shifted % periods[axis] + periods[axis]) % periods[axis]);
        }
        sums[target] += load(grad->dtype, data[0], at);
    }
    bool ties_away = is_a2_or_a3() && out->dtype != FLOAT32, half = out->dtype == FLOAT16;
    for (int64_t at = 0, size = size_of(out); at < size; at++) {
        float sum = in_overflow_mode(out->dtype, sums[at]);
        store(out->dtype, data[1], at, ties_away ? round_mantissa(sum, half ? 10 : 7, half ? -14 : -126, true) : sum);
    }
    return OK;
}

static bool tiling_takes(int64_t length, int64_t before, int64_t after)
{
    int64_t larger = before > after ? before : after, smaller = before + after - larger;
    if (!is_a2_or_a3())
        return larger <= length;
    return smaller > 0 ? before + after <= 2 * length : larger <= 0 || larger <= length + smaller;
}

static bool is_private(int format)
{
    return format != ND && format != NCHW && format != NHWC && format != HWCN && format != NDHWC && format != NCDHW &&
           format != NC && format != NCL;
}

static int32_t phase_1(int axes, const aclTensor *grad, const aclTensor *self, const aclIntArray *padding,
                       const aclTensor *out, uint64_t *workspace_size, aclOpExecutor **executor)
{
    REQUIRE(grad && self && padding && out, axes == 2 ? NULL_POINTER : INNER_ERROR);
    REQUIRE(is_float(grad->dtype) && self->dtype == grad->dtype && out->dtype == grad->dtype, INVALID);
    REQUIRE(self->format == grad->format && out->format == grad->format && !is_private(grad->format), INVALID);
    int rank = self->rank;
    REQUIRE(same_shape(self, out) && grad->rank == rank && (rank == axes + 1 || rank == axes + 2), INVALID);
    REQUIRE(padding->size == 2 * (uint64_t)axes, INVALID);

    aclOpExecutor plan = {kernel, {grad, out}, .inputs = 1, .outputs = 1};
    bool tiles = true;
    for (int axis = rank - axes; axis < rank; axis++) {
        int64_t before = padding->at[2 * (rank - 1 - axis)], after = padding->at[2 * (rank - 1 - axis) + 1];
        if (planted("pad_equal_to_axis_refused"))
            REQUIRE(before < self->dims[axis] && after < self->dims[axis], INVALID);
        REQUIRE(grad->dims[axis] == self->dims[axis] + before + after, INVALID);
        tiles &= tiling_takes(self->dims[axis], before, after);
        plan.numbers[2 * axis] = before;
        plan.numbers[2 * axis + 1] = after;
    }
    REQUIRE(product(self, axes == 3 && rank == 4 ? 0 : 1, rank) > 0, INVALID);
    if (size_of(out) == 0)
        return finish_phase_1((aclOpExecutor){0}, workspace_size, executor);

    REQUIRE(soc() == ASCEND950 || is_a2_or_a3(), INNER_ERROR);
    REQUIRE(tiles, INNER_ERROR);
    if (is_a2_or_a3())
        REQUIRE(grad->dims[rank - 1] < (grad->dtype == FLOAT32 ? 24544 : 16362), INNER_ERROR);
    REQUIRE(!memcmp(grad->dims, self->dims, (rank - axes) * sizeof *self->dims), INNER_ERROR);
    plan.workspace_size = size_of(out) * sizeof(float);
    return finish_phase_1(plan, workspace_size, executor);
}

#define DEFINE_API(api, axes) \
    EXPORT int32_t api##GetWorkspaceSize(const aclTensor *grad, const aclTensor *self, const aclIntArray *padding, \
                                         aclTensor *out, uint64_t *workspace_size, aclOpExecutor **executor) \
    { return phase_1(axes, grad, self, padding, out, workspace_size, executor); } \
    DEFINE_PHASE_2(api)

DEFINE_API(aclnnCircularPad2dBackward, 2)
DEFINE_API(aclnnCircularPad3dBackward, 3)
