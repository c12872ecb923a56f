/* The process and its device. */
#include <stdlib.h>
#include <string.h>

#include "sim.h"

enum { DEVICES = 8 };

static const struct { const char *name, *chip; } socs[] = {
    [ASCEND310B] = {"ascend310b", "Ascend310B1 (simulated)"},
    [ASCEND310P] = {"ascend310p", "Ascend310P3 (simulated)"},
    [ASCEND910] = {"ascend910", "Ascend910A (simulated)"},
    [ASCEND910B] = {"ascend910b", "Ascend910B3 (simulated)"},
    [ASCEND910_93] = {"ascend910_93", "Ascend910_9382 (simulated)"},
    [ASCEND950] = {"ascend950", "Ascend950PR_9599 (simulated)"},
};

static bool initialised;
static _Thread_local int device = -1;

enum Soc soc(void)
{
    const char *wanted = getenv("OPGOLD_SIM_SOC");
    for (size_t each = 0; wanted && each < COUNT(socs); each++)
        if (!strcmp(wanted, socs[each].name))
            return (enum Soc)each;
    return ASCEND950;
}

bool is_a2_or_a3(void) { return soc() == ASCEND910B || soc() == ASCEND910_93; }

bool has_device(void)
{
    if (device < 0)
        violation("this thread has set no device");
    return device >= 0;
}

EXPORT int32_t aclInit(const char *config)
{
    bool again = initialised;
    initialised = true;
    return again ? 100002 : OK;
}

EXPORT int32_t aclFinalize(void)
{
    if (!initialised)
        return 100037;
    initialised = false;
    forget_abandoned_executor();
    const char *leaked = device >= 0 ? "device" : leaked_kind("");
    if (leaked)
        violation("a %s was still held at aclFinalize", leaked);
    return opgoldSimAudit() ? INVALID_ARGUMENT : OK;
}

/* Another chip may follow the contracts of the SoC. */
EXPORT const char *aclrtGetSocName(void) { return getenv("OPGOLD_SIM_CHIP") ?: socs[soc()].chip; }

EXPORT int32_t aclrtGetDeviceCount(uint32_t *count)
{
    *count = DEVICES;
    return OK;
}

EXPORT int32_t aclrtSetDevice(int32_t wanted)
{
    if (!initialised)
        return violation("aclrtSetDevice came before aclInit");
    REQUIRE(wanted >= 0 && wanted < DEVICES, 107001);
    device = wanted;
    return OK;
}

EXPORT int32_t aclrtResetDevice(int32_t wanted)
{
    if (wanted != device)
        return violation("device %d was reset, but not set", wanted);
    device = -1;
    return OK;
}

enum { SATURATION_MODE, INF_NAN_MODE, NOT_SUPPORTED = 207000 };

static bool saturation_was_set;

bool saturates(void)
{
    static int has_no_other = -1; /* asked for each element, and soc() is slow */
    if (has_no_other < 0)
        has_no_other = soc() <= ASCEND910;
    return saturation_was_set || has_no_other;
}

EXPORT int32_t aclrtSetDeviceSatMode(int mode)
{
    REQUIRE(has_device() && (mode == SATURATION_MODE || mode == INF_NAN_MODE), INVALID_ARGUMENT);
    REQUIRE(mode == SATURATION_MODE ? soc() != ASCEND950 : soc() > ASCEND910, NOT_SUPPORTED);
    saturation_was_set = mode == SATURATION_MODE;
    return OK;
}

static int64_t deterministic;

EXPORT int32_t aclrtSetSysParamOpt(int option, int64_t value)
{
    REQUIRE(option == 0, INVALID_ARGUMENT);
    deterministic = value;
    return OK;
}

EXPORT int32_t aclrtGetSysParamOpt(int option, int64_t *value)
{
    REQUIRE(option == 0, INVALID_ARGUMENT);
    *value = deterministic;
    return OK;
}
