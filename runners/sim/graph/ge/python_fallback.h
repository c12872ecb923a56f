// For operators without a kernel here: python_fallback.py registers their ports, and is called back as the kernel.
#pragma once
#include "sim.h"

namespace sim {

// It gets the node as JSON and the data of each input port, and says whether it takes the call.
using PythonKernel = bool (*)(Call *call, const char *node, const uint8_t *const *data);
inline PythonKernel python_kernel;

inline void in_python(Call &call)
{
    std::string inputs, outputs, attributes;
    auto add = [](std::string &list, const std::string &name, const std::string &rest) {
        list += (list.empty() ? "[\"" : ",[\"") + name + "\"," + rest + "]";
    };
    std::vector<const uint8_t *> data;
    for (const Value *value : call.inputs) {
        add(inputs, call.node.inputs[data.size()].name, value ? json_of(value->desc) : "null");
        data.push_back(value ? value->data.get() : nullptr);
    }
    for (const Port &port : call.node.outputs)
        add(outputs, port.name, json_of(port.desc));
    for (const auto &[name, attribute] : call.node.attributes)
        add(attributes, name, "\"" + attribute.type + "\"," + attribute.json);
    std::string node = "[[" + inputs + "],[" + outputs + "],[" + attributes + "]]";
    bool contract_holds = python_kernel(&call, node.c_str(), data.data());
    TILE(contract_holds);
}

// Each is its kind, as a letter, and then its name. A null ends them.
inline std::vector<Port> ports_of(const char *const *written)
{
    std::vector<Port> ports;
    for (; *written; written++)
        ports.push_back({*written + 1, static_cast<Kind>(**written)});
    return ports;
}

}  // namespace sim

extern "C" void opgoldSimGeRegister(const char *type, const char *const *inputs, const char *const *outputs,
                                    sim::PythonKernel kernel)
{
    sim::python_kernel = kernel;
    sim::protos()[type] = {sim::ports_of(inputs), sim::ports_of(outputs), sim::in_python};
}

extern "C" void opgoldSimGeOutput(sim::Call *call, int dtype, const int64_t *dims, size_t rank, const uint8_t *data,
                                  size_t size)
{
    memcpy(call->add_output(dtype, sim::Dims(dims, dims + rank)), data, size);
}
