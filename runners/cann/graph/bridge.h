/* The C interface of the bridge to GE. bridge.py mirrors it. All calls come from one thread, one graph at a time. */
#pragma once
#include <stddef.h>
#include <stdint.h>

extern "C" {

/* 0 for success, then a status of GE's, or one of these. opgoldGeMessage has the text. */
typedef int64_t OpgoldStatus;
enum { OPGOLD_THROWN = -1, OPGOLD_UNREGISTERED = -2 };

struct OpgoldDesc {
    int32_t dtype, format, origin_format;
    int32_t rank, origin_rank; /* an origin rank of -1 leaves the origin shape unset */
    const int64_t *dims, *origin_dims;
};

struct OpgoldTensor {
    OpgoldDesc desc;
    const uint8_t *data;
    size_t size;
    bool borrowed; /* GE gets the memory itself and no copy, so it must last until opgoldGeClose */
};

/* Options are keys and values in turn, and end with a null. */
OpgoldStatus opgoldGeInitialize(const char *const *options);
OpgoldStatus opgoldGeFinalize();
/* Takes the pending text. It lasts until the next call of this function. */
const char *opgoldGeMessage();

OpgoldStatus opgoldGeCreate(const char *type);
/* `position` counts the ports before the list, with each member of an earlier list. */
OpgoldStatus opgoldGeInputList(const char *port, uint32_t members, size_t position);
OpgoldStatus opgoldGeOutputList(const char *port, uint32_t members, bool at_end);
/* `member` is -1 outside a list. `declared` describes a Data node; without it, the input is a Const node. */
OpgoldStatus opgoldGeInput(const char *port, int32_t member, const OpgoldTensor *tensor, const OpgoldDesc *declared);
OpgoldStatus opgoldGeOutput(const char *port, int32_t member, const OpgoldDesc *desc);
/* `type` is spelled as in a proto. Items are int64_t, float, bool, char *, int32_t for a Type, uint8_t for Bytes,
   and OpgoldTensor for a Tensor. The items of a ListListInt are in one row, which `lengths` cuts into `count` lists. */
OpgoldStatus opgoldGeAttribute(const char *name, const char *type, const void *items, size_t count,
                               const size_t *lengths);

OpgoldStatus opgoldGeAddGraph(const char *const *session_options);
OpgoldStatus opgoldGeRunGraph(size_t *outputs);
/* What it points to lasts until the next call. */
OpgoldStatus opgoldGeResult(size_t index, OpgoldTensor *result);
/* After opgoldGeCreate, whatever has failed since. */
OpgoldStatus opgoldGeClose();
}
