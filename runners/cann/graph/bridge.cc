// A one-node graph, built by names alone, so that one library serves every operator. It judges nothing.
#include "bridge.h"

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ge/ge_api.h"
#include "graph/operator_factory.h"

namespace {

// No std::string crosses to GE: those overloads are deprecated, and depend on the ABI that it was built with.
using Options = std::map<ge::AscendString, ge::AscendString>;

struct Work {
    ge::Operator node;
    std::vector<ge::Operator> sources;  // Data and Const nodes
    std::vector<ge::Tensor> inputs, outputs;
    std::vector<int64_t> result_dims;
    std::unique_ptr<ge::Graph> graph;
    std::unique_ptr<ge::Session> session;  // last, so that it ends first
    uint32_t id = 0;
    bool is_added = false;
};

struct Unregistered {
    std::string type;
};

Work *work;  // no smart pointer: after a fault, the end of the process must not wait for the device
uint32_t graphs;
std::string own_message;

template <class Action> OpgoldStatus guarded(Action action)
{
    try {
        return action();
    } catch (const Unregistered &missing) {
        own_message = "GE has no operator of the type " + missing.type + ". ";
        return OPGOLD_UNREGISTERED;
    } catch (const std::exception &error) {
        own_message = std::string(error.what()) + ". ";
    } catch (...) {
        own_message = "an unknown exception. ";
    }
    return OPGOLD_THROWN;
}

Options options_of(const char *const *words)
{
    Options options;
    for (; *words; words += 2)
        options[ge::AscendString(words[0])] = ge::AscendString(words[1]);
    return options;
}

// For a type without a proto, GE gives an empty operator, on which every call fails quietly.
ge::Operator created(const std::string &name, const char *type)
{
    ge::Operator made = ge::OperatorFactory::CreateOperator(name.c_str(), type);
    if (made.IsEmpty())
        throw Unregistered{type};
    return made;
}

ge::TensorDesc desc_of(const OpgoldDesc &given)
{
    ge::TensorDesc desc(ge::Shape(std::vector<int64_t>(given.dims, given.dims + given.rank)),
                        static_cast<ge::Format>(given.format), static_cast<ge::DataType>(given.dtype));
    desc.SetOriginFormat(static_cast<ge::Format>(given.origin_format));
    if (given.origin_rank >= 0)
        desc.SetOriginShape(ge::Shape(std::vector<int64_t>(given.origin_dims, given.origin_dims + given.origin_rank)));
    return desc;
}

ge::Tensor tensor_of(const OpgoldTensor &given)
{
    ge::Tensor tensor(desc_of(given.desc));
    // The constructor that takes data would not tell if the copy failed.
    auto data = const_cast<uint8_t *>(given.data);
    ge::graphStatus status = !given.size      ? 0
                             : given.borrowed ? tensor.SetData(data, given.size, [](uint8_t *) {})
                                              : tensor.SetData(given.data, given.size);
    if (status)
        throw std::runtime_error("GE cannot hold a tensor of " + std::to_string(given.size) + " bytes");
    return tensor;
}

template <class Item, class Convert>
void set(const char *name, bool is_list, const void *items, size_t count, Convert convert)
{
    using Value = decltype(convert(std::declval<Item>()));
    std::vector<Value> values;
    for (size_t at = 0; at < count; at++)
        values.push_back(convert(static_cast<const Item *>(items)[at]));
    if (is_list) {
        work->node.SetAttr(name, values);
    } else {
        const Value value = values.at(0);
        work->node.SetAttr(name, value);
    }
}

template <class Item> void set(const char *name, bool is_list, const void *items, size_t count)
{
    set<Item>(name, is_list, items, count, [](Item item) { return item; });
}

void set_attribute(const char *name, const std::string &type, const void *items, size_t count, const size_t *lengths)
{
    bool is_list = type.rfind("List", 0) == 0;
    std::string item = type.substr(is_list ? 4 : 0);
    if (item == "Int") {
        set<int64_t>(name, is_list, items, count);
    } else if (item == "Float") {
        set<float>(name, is_list, items, count);
    } else if (item == "Bool") {
        set<bool>(name, is_list, items, count);
    } else if (item == "String") {
        set<const char *>(name, is_list, items, count, [](const char *text) { return ge::AscendString(text); });
    } else if (item == "Type") {
        set<int32_t>(name, is_list, items, count, [](int32_t code) { return static_cast<ge::DataType>(code); });
    } else if (item == "Tensor") {
        set<OpgoldTensor>(name, is_list, items, count, tensor_of);
    } else if (type == "Bytes") {
        auto bytes = static_cast<const uint8_t *>(items);
        work->node.SetAttr(name, std::vector<uint8_t>(bytes, bytes + count));
    } else if (type == "ListListInt") {
        std::vector<std::vector<int64_t>> lists;
        for (auto next = static_cast<const int64_t *>(items); lists.size() < count; next += lists.back().size())
            lists.emplace_back(next, next + lengths[lists.size()]);
        work->node.SetAttr(name, lists);
    } else {
        throw std::invalid_argument("the bridge has no attributes of the type " + type);
    }
}

ge::graphStatus connect(const char *port, int32_t member, const OpgoldTensor &given, const OpgoldDesc *declared)
{
    ge::Operator source = created("input_" + std::to_string(work->sources.size()), declared ? "Data" : "Const");
    const ge::TensorDesc desc = desc_of(declared ? *declared : given.desc);
    const ge::Tensor tensor = tensor_of(given);
    if (declared) {
        source.SetAttr("index", static_cast<int64_t>(work->inputs.size()));
        work->inputs.push_back(tensor);
        if (ge::graphStatus status = source.UpdateInputDesc("x", desc))
            return status;
    } else {
        source.SetAttr("value", tensor);
    }
    if (ge::graphStatus status = source.UpdateOutputDesc("y", desc))
        return status;
    // First, since SetInput keeps the formats that the port has, and does not tell if there is no such port.
    const auto index = static_cast<uint32_t>(member);
    ge::Operator &node = work->node;
    if (auto status = member < 0 ? node.UpdateInputDesc(port, desc) : node.UpdateDynamicInputDesc(port, index, desc))
        return status;
    member < 0 ? node.SetInput(port, source) : node.SetInput(port, index, source);
    work->sources.push_back(source);
    return 0;
}

}  // namespace

OpgoldStatus opgoldGeInitialize(const char *const *options)
{
    return guarded([&] { return ge::GEInitialize(options_of(options)); });
}

OpgoldStatus opgoldGeFinalize()
{
    return guarded([] { return ge::GEFinalize(); });
}

const char *opgoldGeMessage()
{
    static std::string taken;
    taken = own_message;
    own_message.clear();
    guarded([] {
        const ge::AscendString pending = ge::GEGetErrorMsgV2();
        const char *text = pending.GetString();  // it points into `pending`, and is null in older releases if empty
        taken += text ? text : "";
        return 0;
    });
    return taken.c_str();
}

OpgoldStatus opgoldGeCreate(const char *type)
{
    return guarded([&] {
        work = new Work;
        work->node = created("node", type);
        return 0;
    });
}

OpgoldStatus opgoldGeInputList(const char *port, uint32_t members, size_t position)
{
    return guarded([&] { return work->node.DynamicInputRegisterByIndex(port, members, position), 0; });
}

OpgoldStatus opgoldGeOutputList(const char *port, uint32_t members, bool at_end)
{
    return guarded([&] { return work->node.DynamicOutputRegister(port, members, at_end), 0; });
}

OpgoldStatus opgoldGeInput(const char *port, int32_t member, const OpgoldTensor *tensor, const OpgoldDesc *declared)
{
    return guarded([&] { return connect(port, member, *tensor, declared); });
}

OpgoldStatus opgoldGeOutput(const char *port, int32_t member, const OpgoldDesc *desc)
{
    return guarded([&] {
        return member < 0 ? work->node.UpdateOutputDesc(port, desc_of(*desc))
                          : work->node.UpdateDynamicOutputDesc(port, static_cast<uint32_t>(member), desc_of(*desc));
    });
}

OpgoldStatus opgoldGeAttribute(const char *name, const char *type, const void *items, size_t count,
                               const size_t *lengths)
{
    return guarded([&] { return set_attribute(name, type, items, count, lengths), 0; });
}

OpgoldStatus opgoldGeAddGraph(const char *const *session_options)
{
    return guarded([&] {
        work->id = graphs++;
        work->graph.reset(new ge::Graph(("opgold_" + std::to_string(work->id)).c_str()));
        work->graph->SetInputs(work->sources).SetOutputs(std::vector<ge::Operator>{work->node});
        // A constructor that fails leaves a session on which AddGraph fails.
        work->session.reset(new ge::Session(options_of(session_options)));
        ge::Status status = work->session->AddGraph(work->id, *work->graph, Options());
        work->is_added = status == 0;
        return status;
    });
}

OpgoldStatus opgoldGeRunGraph(size_t *outputs)
{
    return guarded([&] {
        work->outputs.clear();  // GE would take them for buffers of the caller's
        ge::Status status = work->session->RunGraph(work->id, work->inputs, work->outputs);
        *outputs = work->outputs.size();
        return status;
    });
}

OpgoldStatus opgoldGeResult(size_t index, OpgoldTensor *result)
{
    return guarded([&] {
        const ge::Tensor &tensor = work->outputs.at(index);
        const ge::TensorDesc desc = tensor.GetTensorDesc();
        work->result_dims = desc.GetShape().GetDims();
        *result = OpgoldTensor();
        result->desc.dtype = desc.GetDataType();
        result->desc.rank = static_cast<int32_t>(work->result_dims.size());
        result->desc.dims = work->result_dims.data();
        result->data = tensor.GetData();
        result->size = result->data ? tensor.GetSize() : 0;
        return 0;
    });
}

OpgoldStatus opgoldGeClose()
{
    return guarded([] {
        const std::unique_ptr<Work> ended(work);
        work = nullptr;
        return ended && ended->is_added ? ended->session->RemoveGraph(ended->id) : 0;
    });
}
