/* Where the blocked formats put an element. */
#include <string.h>

#include "sim.h"

static bool is_nz(const aclTensor *tensor)
{
    return tensor->format == FRACTAL_NZ || (tensor->format >= NZ_C0_16 && tensor->format <= NZ_C0_8);
}

/* Of a matrix. With one row or one column, only the strides of a contiguous one tell that it is not. */
static bool is_transposed(const aclTensor *tensor)
{
    int64_t columns = tensor->dims[tensor->rank - 1];
    return tensor->strides[tensor->rank - 1] != 1 || tensor->strides[tensor->rank - 2] != (columns ? columns : 1);
}

static int64_t blocks_in(int64_t length, int64_t block) { return (length + block - 1) / block; }

static bool ends_with(const aclTensor *tensor, int count, const int64_t dims[])
{
    return !memcmp(tensor->storage_dims + tensor->storage_rank - count, dims, count * sizeof *dims);
}

bool is_blocked(const aclTensor *tensor)
{
    int rank = tensor->rank, stored = (int)tensor->storage_rank;
    const int64_t *dims = tensor->dims, c0 = stored ? tensor->storage_dims[stored - 1] : 0;
    if (c0 < 1 || rank < 2)
        return false;
    if (is_nz(tensor)) {
        int64_t rows = dims[rank - 2 + is_transposed(tensor)], columns = dims[rank - 1 - is_transposed(tensor)];
        return stored == rank + 2 && ends_with(tensor, 4, (int64_t[]){blocks_in(columns, c0), blocks_in(rows, 16), 16, c0});
    }
    int64_t c1 = blocks_in(dims[1], c0);
    if (tensor->format == NC1HWC0 && rank == 4 && stored == 5)
        return ends_with(tensor, 5, (int64_t[]){dims[0], c1, dims[2], dims[3], c0});
    if (tensor->format == NDC1HWC0 && rank == 5 && stored == 6)
        return ends_with(tensor, 6, (int64_t[]){dims[0], dims[2], c1, dims[3], dims[4], c0});
    if (stored == 4 && ((tensor->format == FRACTAL_Z && rank == 4) || (tensor->format == FRACTAL_Z_3D && rank == 5)))
        return ends_with(tensor, 4, (int64_t[]){c1 * product(tensor, 2, rank), blocks_in(dims[0], 16), 16, c0});
    return false;
}

int64_t blocked_place(const aclTensor *tensor, int64_t element)
{
    int rank = tensor->rank;
    const int64_t *dims = tensor->dims, *stored = tensor->storage_dims + tensor->storage_rank, c0 = stored[-1];
    if (is_nz(tensor)) {
        int64_t last = element % dims[rank - 1], other = element / dims[rank - 1] % dims[rank - 2];
        int64_t row = is_transposed(tensor) ? last : other, column = is_transposed(tensor) ? other : last;
        int64_t matrix = element / product(tensor, rank - 2, rank);
        return ((matrix * stored[-4] + column / c0) * stored[-3] * 16 + row) * c0 + column % c0;
    }
    int64_t area = product(tensor, rank - 2, rank), depth = rank == 5 ? dims[2] : 1, c1 = blocks_in(dims[1], c0);
    int64_t pixel = element % area, d = element / area % depth, c = element / area / depth % dims[1];
    int64_t n = element / product(tensor, 1, rank), in_image = (d * c1 + c / c0) * area + pixel;
    if (tensor->format == NC1HWC0 || tensor->format == NDC1HWC0)
        return (n * depth * c1 * area + in_image) * c0 + c % c0;
    return (in_image * stored[-3] * 16 + n) * c0 + c % c0;
}
