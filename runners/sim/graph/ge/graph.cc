// libgraph.so: tensors, operators and graphs. As in GE, a slip in building one is mostly not reported at once.
#include <cstdlib>

#include "sim.h"

namespace sim {

static std::string faults;

std::map<std::string, Proto> &protos()
{
    static std::map<std::string, Proto> known;
    return known;
}

std::string &pending_message()
{
    static std::string text;
    return text;
}

void plant(const char *names) { faults = std::string(" ") + names + " "; }

bool planted(const char *fault) { return faults.find(std::string(" ") + fault + " ") != std::string::npos; }

std::string soc() { return getenv("OPGOLD_SIM_SOC") ? getenv("OPGOLD_SIM_SOC") : "ascend950"; }

int bits_of(int dtype)
{
    switch (dtype) {
    case INT4: case FLOAT4_E2M1: case FLOAT4_E1M2: return 4;
    case FLOAT16: case BFLOAT16: case INT16: case UINT16: return 16;
    case FLOAT32: case INT32: case UINT32: return 32;
    case FLOAT64: case INT64: case UINT64: case COMPLEX64: return 64;
    case COMPLEX128: return 128;
    default: return 8;
    }
}

int64_t count_of(const Dims &dims)
{
    int64_t count = 1;
    for (int64_t length : dims)
        count *= length;
    return count;
}

size_t bytes_of(const Desc &desc) { return (count_of(desc.dims) * bits_of(desc.dtype) + 7) / 8; }

static std::string json(int64_t number) { return std::to_string(number); }

static std::string json(const ge::DataType &dtype) { return std::to_string(static_cast<int>(dtype)); }

static std::string json(float number)  // its bits
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return std::to_string(bits);
}

static std::string json(const uint8_t *bytes, size_t size)
{
    std::string text = "\"";
    for (size_t at = 0; at < size; at++)
        text += {"0123456789abcdef"[bytes[at] >> 4], "0123456789abcdef"[bytes[at] & 15]};
    return text + "\"";
}

static std::string json(const ge::AscendString &text)
{
    return json(reinterpret_cast<const uint8_t *>(text.GetString()), strlen(text.GetString()));
}

static std::string json(const ge::Tensor &tensor)
{
    return "[" + json_of(tensor.state->desc) + "," + json(tensor.GetData(), tensor.GetSize()) + "]";
}

template <class Item> static std::string json(const std::vector<Item> &items)
{
    std::string text;
    for (const Item &item : items)
        text += (text.empty() ? "" : ",") + json(item);
    return "[" + text + "]";
}

std::string json_of(const Desc &desc)
{
    Dims codes{desc.dtype, desc.format, desc.origin_format};
    return json(std::vector<Dims>{codes, desc.dims, desc.origin_dims});
}

static Port *port_named(std::vector<Port> &ports, const std::string &name)
{
    for (Port &port : ports)
        if (port.name == name)
            return &port;
    return nullptr;
}

static uint32_t update(std::vector<Port> &ports, const std::string &name, const ge::TensorDesc &desc)
{
    Port *port = port_named(ports, name);
    return port ? (port->desc = desc.state, 0) : FAILED;
}

static void insert(std::vector<Port> &ports, size_t index, const std::string &name, uint32_t count)
{
    for (uint32_t member = 0; member < count && index <= ports.size(); member++)
        ports.insert(ports.begin() + index + member, Port{name + std::to_string(member), LIST});
}

}  // namespace sim

namespace ge {
using namespace sim;

AscendString::AscendString(const char *text) : text_(std::make_shared<std::string>(text)) {}
const char *AscendString::GetString() const { return text_ ? text_->c_str() : ""; }
bool AscendString::operator<(const AscendString &other) const { return strcmp(GetString(), other.GetString()) < 0; }

Shape::Shape(const Dims &dims) : dims_(dims) {}
Dims Shape::GetDims() const { return dims_; }

TensorDesc::TensorDesc(Shape shape, Format format, DataType dtype) : state{shape.GetDims(), {}, dtype, format} {}
Shape TensorDesc::GetShape() const { return Shape(state.dims); }
DataType TensorDesc::GetDataType() const { return static_cast<DataType>(state.dtype); }
void TensorDesc::SetOriginShape(const Shape &shape) { state.origin_dims = shape.GetDims(); }
void TensorDesc::SetOriginFormat(Format format) { state.origin_format = format; }

Tensor::Tensor(const TensorDesc &desc) : state(new State{desc.state}) {}
const uint8_t *Tensor::GetData() const { return state->data.get(); }
size_t Tensor::GetSize() const { return state->size; }

TensorDesc Tensor::GetTensorDesc() const
{
    TensorDesc desc(Shape(Dims{}));
    desc.state = state->desc;
    return desc;
}

graphStatus Tensor::SetData(const uint8_t *data, size_t size)
{
    auto copy = static_cast<uint8_t *>(malloc(size));
    return copy ? SetData(static_cast<uint8_t *>(memcpy(copy, data, size)), size, free) : FAILED;
}

graphStatus Tensor::SetData(uint8_t *data, size_t size, const DeleteFunc &deleter)
{
    state->data.reset(data, deleter);
    state->size = size;
    return 0;
}

Operator OperatorFactory::CreateOperator(const char *name, const char *type)
{
    Operator made;
    auto proto = protos().find(type);
    if (proto == protos().end() || (proto->second.kernel && planted("operator_missing")))
        return made;
    made.state.reset(new Operator::State{name, type});
    for (const Port &port : proto->second.inputs)  // a list has no port until its members are registered
        made.state->inputs.insert(made.state->inputs.end(), port.kind != LIST, port);
    for (const Port &port : proto->second.outputs)
        made.state->outputs.insert(made.state->outputs.end(), port.kind != LIST, port);
    return made;
}

bool Operator::IsEmpty() const { return !state; }

void Operator::DynamicInputRegisterByIndex(const char *name, uint32_t count, size_t index)
{
    insert(state->inputs, index, name, count);
}

void Operator::DynamicOutputRegister(const char *name, uint32_t count, bool is_push_back)
{
    insert(state->outputs, is_push_back ? state->outputs.size() : 0, name, count);
}

Operator &Operator::SetInput(const char *name, const Operator &source)
{
    if (Port *port = port_named(state->inputs, name)) {
        Desc before = port->desc;
        port->source = source.state;
        port->desc = source.state->outputs.at(0).desc;
        port->desc.format = before.format;
        port->desc.origin_format = before.origin_format;
    }
    return *this;
}

Operator &Operator::SetInput(const char *name, uint32_t index, const Operator &source)
{
    return SetInput((name + std::to_string(index)).c_str(), source);
}

graphStatus Operator::UpdateInputDesc(const char *name, const TensorDesc &desc)
{
    return update(state->inputs, name, desc);
}

graphStatus Operator::UpdateOutputDesc(const char *name, const TensorDesc &desc)
{
    return update(state->outputs, name, desc);
}

graphStatus Operator::UpdateDynamicInputDesc(const char *name, uint32_t index, const TensorDesc &desc)
{
    return update(state->inputs, name + std::to_string(index), desc);
}

graphStatus Operator::UpdateDynamicOutputDesc(const char *name, uint32_t index, const TensorDesc &desc)
{
    return update(state->outputs, name + std::to_string(index), desc);
}

#define SET_ATTR(Type, ...) \
    Operator &Operator::SetAttr(const char *name, Type value) { return state->attributes[name] = {__VA_ARGS__}, *this; }

SET_ATTR(int64_t, "Int", json(value))
SET_ATTR(float, "Float", json(value))
SET_ATTR(bool, "Bool", json(int64_t{value}))
SET_ATTR(const AscendString &, "String", json(value))
SET_ATTR(const DataType &, "Type", json(value))
SET_ATTR(const Tensor &, "Tensor", state->type == "Const" ? "" : json(value), value.state)
SET_ATTR(const std::vector<uint8_t> &, "Bytes", json(value.data(), value.size()))
SET_ATTR(const Dims &, "ListInt", json(value))
SET_ATTR(const std::vector<float> &, "ListFloat", json(value))
SET_ATTR(const std::vector<bool> &, "ListBool", json(Dims(value.begin(), value.end())))
SET_ATTR(const std::vector<AscendString> &, "ListString", json(value))
SET_ATTR(const std::vector<DataType> &, "ListType", json(value))
SET_ATTR(const std::vector<Tensor> &, "ListTensor", json(value))
SET_ATTR(const std::vector<Dims> &, "ListListInt", json(value))

Graph::Graph(const char *) {}
Graph &Graph::SetInputs(const std::vector<Operator> &inputs) { return state.inputs = inputs, *this; }
Graph &Graph::SetOutputs(const std::vector<Operator> &outputs) { return state.outputs = outputs, *this; }

}  // namespace ge
