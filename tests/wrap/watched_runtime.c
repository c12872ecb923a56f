/*
 * In front of the simulated runtime. Each call is two kernels, which tell a stand-in sanitizer what they do.
 * The count of elements of the first input chooses the fault; the tests have the same numbers.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { READS_PAST = 11, READS_OUTPUT, RACES_LATER, CRASHES, HANGS, UNSEEN, LOG_IS_CUT, ON_AI_CPU, WRONG_AND_UNSEEN, FAULTS };

static void report(const char *text)
{
    FILE *file = getenv("KERNEL_EVENTS") ? fopen(getenv("KERNEL_EVENTS"), "a") : NULL;
    if (file)
        fprintf(file, "%s\n", text), fclose(file);
}

const char *aclrtGetSocName(void) { return "Ascend950PR_9589"; }

int32_t aclFinalize(void) { return getenv("CRASH_IN_TEARDOWN") ? raise(SIGSEGV) : REAL(aclFinalize)(); }

int32_t execute(const aclOpExecutor *plan, uint64_t workspace)
{
    static int launches;
    const aclTensor *input = plan->tensors[0], *output = plan->tensors[plan->inputs];
    int64_t fault = size_of(input);
    if (fault == CRASHES)
        puts("the last words"), fflush(stdout), raise(SIGSEGV);
    while (fault == HANGS)
        pause();
    if (fault == ON_AI_CPU || fault == FAULTS)
        return fault == ON_AI_CPU ? 507018 : 507015;
    if (fault != UNSEEN && fault != WRONG_AND_UNSEEN) {
        report("finished Cast_1");
        bool is_primer = fault > FAULTS;
        if (is_primer || (fault == READS_PAST && !device_memory(input->address + storage_bytes(input), 1)))
            report("illegal read of size 32");
        if (fault == READS_OUTPUT && !*device_memory(output->address, 1)) /* fresh memory is zeros here */
            report("uninitialized read of size 32");
        if (fault == RACES_LATER && ++launches == 2)
            report("Potential RAW hazard detected at GM");
        report(fault == LOG_IS_CUT ? "started PadV2_7" : "finished PadV2_7");
    }
    int32_t status = REAL(execute)(plan, workspace);
    if (fault == WRONG_AND_UNSEEN)
        *device_memory(output->address, 1) ^= 1;
    return status;
}
