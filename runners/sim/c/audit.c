/* The register of live objects, breaches of the protocol, and the message of the last error. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim.h"

struct entry { struct entry *next; void *object; const char *kind; };

static struct entry *entries;
static char first_violation[256], message[512];

static struct entry **link_to(const void *object, const char *kind)
{
    struct entry **link = &entries;
    while (*link && ((*link)->object != object || strcmp((*link)->kind, kind)))
        link = &(*link)->next;
    return link;
}

void *new_object(const char *kind, size_t size)
{
    struct entry *entry = malloc(sizeof *entry);
    *entry = (struct entry){entries, calloc(1, size ? size : 1), kind};
    entries = entry;
    return entry->object;
}

bool is_registered(const void *object, const char *kind) { return *link_to(object, kind) != NULL; }

bool is_live(const void *object, const char *kind)
{
    if (is_registered(object, kind))
        return true;
    violation("a %s was used that does not exist, or no longer", kind);
    return false;
}

bool delete_object(const void *object, const char *kind)
{
    if (!is_live(object, kind))
        return false;
    struct entry **link = link_to(object, kind), *entry = *link;
    *link = entry->next;
    free(entry->object);
    free(entry);
    return true;
}

const char *leaked_kind(const char *except)
{
    for (struct entry *entry = entries; entry; entry = entry->next)
        if (strcmp(entry->kind, except))
            return entry->kind;
    return NULL;
}

int32_t violation(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!first_violation[0])
        vsnprintf(first_violation, sizeof first_violation, format, arguments);
    va_end(arguments);
    return refuse(INVALID_ARGUMENT, first_violation);
}

int32_t refuse(int32_t status, const char *text)
{
    size_t used = strlen(message); /* unread messages pile up, as in CANN */
    snprintf(message + used, sizeof message - used, "%s\n", text);
    return planted_status(status);
}

EXPORT const char *aclGetRecentErrMsg(void)
{
    static char taken[sizeof message];
    memcpy(taken, message, sizeof message);
    message[0] = 0;
    return taken[0] ? taken : NULL;
}

/* What the caller has done wrong since the last audit, or null. Between calls, it may hold only streams. */
EXPORT const char *opgoldSimAudit(void)
{
    static char finding[sizeof first_violation];
    forget_abandoned_executor();
    const char *leaked = leaked_kind("stream");
    if (leaked)
        violation("a %s was leaked", leaked);
    memcpy(finding, first_violation, sizeof finding);
    first_violation[0] = 0;
    return finding[0] ? finding : NULL;
}
