// What the two libraries of the simulated GE share.
#pragma once
#include <cstring>

#include "ge/ge_api.h"

namespace sim {

using Dims = std::vector<int64_t>;
using Desc = ge::TensorDesc::State;
using Value = ge::Tensor::State;

enum { FLOAT32, FLOAT16, INT8, INT32, UINT8, INT16 = 6, UINT16, UINT32, INT64, UINT64, FLOAT64, BOOL };
enum { COMPLEX64 = 16, COMPLEX128, BFLOAT16 = 27, INT4 = 29, HIFLOAT8 = 34, FLOAT4_E2M1 = 40, FLOAT4_E1M2 };
constexpr uint32_t FAILED = 0xFFFFFFFF;

enum Kind : char { REQUIRED = 'r', OPTIONAL = 'o', LIST = 'l' };

struct Port {
    std::string name;  // of a member of a list: with its number
    Kind kind;
    Desc desc;
    std::shared_ptr<ge::Operator::State> source;
};

struct Attribute {
    std::string type, json;
    std::shared_ptr<Value> tensor;
};

struct Call {
    const ge::Operator::State &node;
    std::vector<const Value *> inputs;  // by port; null if it is not connected
    std::vector<ge::Tensor> outputs;

    // Zeros, with the padding that GE's allocator adds.
    uint8_t *add_output(int dtype, const Dims &dims);
};

// It throws a `Failure` to refuse the call.
using Kernel = void (*)(Call &);

struct Proto {
    std::vector<Port> inputs, outputs;
    Kernel kernel;
};

struct Failure {
    std::string text;
    uint32_t status = FAILED;
};

std::map<std::string, Proto> &protos();
std::string &pending_message();
bool planted(const char *fault);
void plant(const char *faults);
std::string soc();

int bits_of(int dtype);
int64_t count_of(const Dims &dims);
size_t bytes_of(const Desc &desc);
std::string json_of(const Desc &desc);
void require_dtype(const Call &call, bool is_supported);

#define INFER(condition) \
    if (!(condition))    \
    throw Failure{"EZ9999: Call InferShapeAndType for node:node failed: expected " #condition}
#define TILE(condition) \
    if (!(condition))   \
    throw Failure{"EZ9999: Failed to do tiling for node:node: expected " #condition}

}  // namespace sim

struct ge::Tensor::State {
    sim::Desc desc;
    std::shared_ptr<uint8_t> data;
    size_t size = 0;
};

struct ge::Operator::State {
    std::string name, type;
    std::vector<sim::Port> inputs, outputs;
    std::map<std::string, sim::Attribute> attributes;
};
