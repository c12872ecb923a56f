/* In front of the simulated runtime: it logs to $RUNTIME_LOG, and fails as other variables say. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int number(const char *variable) { return getenv(variable) ? atoi(getenv(variable)) : 0; }

static int logged(const char *event, int value)
{
    FILE *log = fopen(getenv("RUNTIME_LOG"), "a");
    fprintf(log, "%s %d %d\n", event, getpid(), value);
    fclose(log);
    return value;
}

static bool marked(const char *variable) { return getenv(variable) && access(getenv(variable), F_OK) == 0; }

/* Makes the nth creation of anything fail. */
static bool creation_fails(void)
{
    static int count;
    return ++count == number("FAIL_CREATION") && logged("failed", count);
}

int32_t aclInit(const char *config) { return REAL(aclInit)(config), number("INIT_STATUS"); }
int32_t aclFinalize(void) { return logged("finalize", REAL(aclFinalize)()); }
const char *aclrtGetSocName(void) { return getenv("CHIP") ? getenv("CHIP") : REAL(aclrtGetSocName)(); }

int32_t aclrtSetDevice(int32_t device)
{
    return marked("UNOPENABLE_IF_EXISTS") ? 507033 : REAL(aclrtSetDevice)(logged("device", device));
}

int32_t aclrtSetSysParamOpt(int option, int64_t value)
{
    return number("NO_DETERMINISM") ? 207000 : REAL(aclrtSetSysParamOpt)(option, logged("deterministic", value));
}

/* Replaces the simulated device's, for every kernel. */
int32_t execute(const aclOpExecutor *plan, uint64_t workspace)
{
    logged("launch", 0);
    while (number("HANG_AT_SIZE") && size_of(plan->tensors[0]) == number("HANG_AT_SIZE"))
        logged("hanging", 0), pause();
    if (number("DIE_AT_SIZE") && size_of(plan->tensors[0]) == number("DIE_AT_SIZE"))
        fclose(fopen(getenv("DEATH_MARK"), "w"));
    if (marked("DEATH_MARK"))
        return 507015;
    int32_t status = REAL(execute)(plan, workspace);
    return status ? status : number("SYNC_STATUS");
}

int32_t aclrtMalloc(void **address, size_t size, int policy)
{
    logged("kilobytes", size / 1024);
    return creation_fails() ? 207001 : REAL(aclrtMalloc)(address, size, policy);
}

void *aclCreateTensor(const int64_t *dims, uint64_t rank, int dtype, const int64_t *strides, int64_t offset, int format,
                      const int64_t *storage, uint64_t storage_rank, void *address)
{
    if (creation_fails())
        return NULL;
    return REAL(aclCreateTensor)(dims, rank, dtype, strides, offset, format, storage, storage_rank, address);
}

#define MAY_FAIL(name, Second) \
    void *name(const void *first, Second second) { return creation_fails() ? NULL : REAL(name)(first, second); }

MAY_FAIL(aclCreateScalar, int)
MAY_FAIL(aclCreateIntArray, uint64_t)
MAY_FAIL(aclCreateFloatArray, uint64_t)
MAY_FAIL(aclCreateBoolArray, uint64_t)
MAY_FAIL(aclCreateTensorList, uint64_t)
MAY_FAIL(aclCreateScalarList, uint64_t)
