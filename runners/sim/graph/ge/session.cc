// libge_runner.so: it runs a graph of one node, plants the faults that any operator can have, and audits its caller.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include "arg_max_grad.h"
#include "pad_v2.h"
#include "python_fallback.h"

namespace sim {

using Options = std::map<std::string, std::string>;

static Options global_options;
static bool is_initialized, is_lost;
static int sessions, runs;
static std::string complaint;

// What GE would put up with, at the cost of what the test shows.
static void audit(bool holds, const char *text) { complaint = holds || !complaint.empty() ? complaint : text; }

static Options merged(Options options, const std::map<ge::AscendString, ge::AscendString> &more)
{
    for (const auto &option : more)
        options[option.first.GetString()] = option.second.GetString();
    return options;
}

static uint32_t failed(const Failure &failure) { return pending_message() += failure.text + "\n", failure.status; }

uint8_t *Call::add_output(int dtype, const Dims &dims)
{
    ge::Tensor tensor{ge::TensorDesc(ge::Shape(dims), ge::FORMAT_ND, static_cast<ge::DataType>(dtype))};
    size_t size = (bytes_of(tensor.state->desc) + 31) / 32 * 32 + 32;
    auto data = static_cast<uint8_t *>(calloc(size, 1));
    if (!data)
        throw std::bad_alloc();
    tensor.SetData(data, size, free);
    outputs.push_back(tensor);
    return data;
}

static Failure no_engine(const Call &call, const std::string &reason)
{
    const std::string &type = call.node.type;
    std::string refusal = "EZ3002: Optype [" + type + "] is unsupported. Reason: " + reason + "\n";
    return {(reason.empty() ? "" : refusal) + "EZ3003: No supported Ops kernel and engine are found for " + type};
}

void require_dtype(const Call &call, bool is_supported)
{
    if (!is_supported)
        throw no_engine(call, "the kernel does not have these data types.");
}

static bool is_unknown(const Dims &dims) { return !dims.empty() && *std::min_element(dims.begin(), dims.end()) < 0; }

static bool fits(const Dims &declared, const Dims &dims)
{
    auto same = [](int64_t one, int64_t other) { return one == -1 || one == other; };
    return declared == Dims{-2} || std::equal(declared.begin(), declared.end(), dims.begin(), dims.end(), same);
}

static const Value *value_on(const Port &port, const ge::Graph &graph, const std::vector<ge::Tensor> &inputs)
{
    if (!port.source)
        return nullptr;
    auto &source = *port.source;
    auto is_source = [&](const ge::Operator &each) { return each.state == port.source; };
    audit(std::count_if(graph.state.inputs.begin(), graph.state.inputs.end(), is_source) == 1,
          "a Data or Const node is not once among the inputs of the graph");
    const Value *value = source.type == "Const" ? source.attributes.at("value").tensor.get()
                                                : inputs.at(std::stoul(source.attributes.at("index").json)).state.get();
    const Desc &given = value->desc;
    for (const Desc &desc : {port.desc, source.outputs[0].desc})
        audit(desc.dtype == given.dtype && desc.format == given.format && desc.origin_format == given.origin_format &&
                  fits(desc.dims, given.dims) && fits(desc.origin_dims, given.origin_dims),
              "a tensor is not what its port describes");
    if (value->size != bytes_of(given))
        throw std::length_error("a tensor has other bytes than its shape says");
    return value;
}

static void fail_before_the_kernel(const Call &call)
{
    if (planted("kernel_missing"))
        throw no_engine(call, "");
    if (planted("no_memory"))
        throw Failure{"EL0004: Failed to allocate memory.", 245000};
    if ((is_lost |= planted("device_lost")) || planted("everything_refused"))
        throw Failure{"E19999: Inner error."};
    if (planted("crash"))
        raise(SIGSEGV);
}

static void spoil(Call &call, bool is_dynamic)
{
    while (planted("hang"))
        pause();
    if (planted("device_error"))
        throw Failure{"EZ9999: There is an aivec error exception. aclrtSynchronizeStream failed, ret:507035."};
    Value &output = *call.outputs.at(0).state;
    Desc &desc = output.desc;
    uint8_t *data = output.data.get();
    if (planted(is_dynamic ? "wrong_when_dynamic" : "wrong_when_static"))
        for (int at = 0; at < (bits_of(desc.dtype) + 7) / 8; at++)
            data[at] ^= 0x45;
    if (planted("nondeterministic") && runs++ % 2)
        data[0] ^= 1;
    int64_t row = desc.dims.empty() ? 1 : desc.dims.back();
    if (planted("long_float16_rows") && desc.dtype == FLOAT16 && row > 255)
        for (int64_t end = row; end <= count_of(desc.dims); end += row)
            memset(data + 2 * (end - 8), 0, 16);
    if (planted("short_output"))
        output.size = bytes_of(desc) / 2;
    if (planted("wrong_inferred_shape"))
        desc.dims.push_back(1);
    if (planted("wrong_inferred_dtype"))
        desc.dtype = desc.dtype == FLOAT32 ? INT32 : FLOAT32;
    if (planted("shape_not_inferred"))
        desc.dims = call.node.outputs[0].desc.dims;
    if (planted("dtype_not_inferred"))
        desc.dtype = call.node.outputs[0].desc.dtype;
}

static std::vector<ge::Tensor> run(const ge::Graph &graph, const std::vector<ge::Tensor> &inputs, Options options)
{
    Call call{*graph.state.outputs[0].state};
    bool is_dynamic = false, is_constant = true;
    for (const Port &port : call.node.inputs) {
        call.inputs.push_back(value_on(port, graph, inputs));
        INFER(port.source || port.kind == OPTIONAL);
        is_dynamic |= port.source && is_unknown(port.desc.dims);
        is_constant &= !port.source || port.source->type == "Const";
    }
    bool folds = options["ge.oo.constantFolding"] != "false" && !call.node.attributes.count("_do_not_constant_folding");
    audit(options["ge.exec.precision_mode"] == "must_keep_origin_dtype", "GE would compute float32 in float16");
    audit(!is_dynamic || options["ge.compile_dynamic_mode"] == "1", "GE would compile the graph for static shapes");
    fail_before_the_kernel(call);
    protos().at(call.node.type).kernel(call);
    auto is_empty = [](const ge::Tensor &each) { return !count_of(each.state->desc.dims); };
    audit(!folds || !(is_constant || std::all_of(call.outputs.begin(), call.outputs.end(), is_empty)),
          "GE would fold the node away");
    spoil(call, is_dynamic);
    return call.outputs;
}

}  // namespace sim

namespace ge {
using namespace sim;

Status GEInitialize(const std::map<AscendString, AscendString> &options)
{
    global_options = merged({}, options);
    if (atoi(global_options["ge.exec.deviceId"].c_str()) >= 8)
        return failed({"E10001: Value for ge.exec.deviceId is invalid."});
    const std::vector<Port> y{{"y", REQUIRED}};
    protos()["Data"] = {{{"x", REQUIRED}}, y};
    protos()["Const"] = {{}, y};
    protos()["PadV2"] = {{{"x", REQUIRED}, {"paddings", REQUIRED}, {"constant_values", OPTIONAL}}, y, pad_v2};
    protos()["ArgMaxGrad"] = {{{"var", REQUIRED}, {"indices", REQUIRED}, {"updates", REQUIRED}}, y, arg_max_grad};
    is_initialized = true;
    return 0;
}

Status GEFinalize() { return is_initialized = false; }

AscendString GEGetErrorMsgV2()
{
    AscendString text(pending_message().c_str());
    pending_message().clear();
    return text;
}

Session::Session(const std::map<AscendString, AscendString> &options) : options_(merged(global_options, options))
{
    sessions++;
}

Session::~Session() { sessions--; }

Status Session::AddGraph(uint32_t id, const Graph &graph, const std::map<AscendString, AscendString> &options)
{
    if (!is_initialized)
        return failed({"E10062: GE is not correctly initialized."});
    if (graph.state.inputs.empty() || graph.state.outputs.size() != 1 || !graphs_.emplace(id, graph).second)
        return failed({"E19999: Add graph failed."});
    options_ = merged(options_, options);
    return 0;
}

Status Session::RunGraph(uint32_t id, const std::vector<Tensor> &inputs, std::vector<Tensor> &outputs)
{
    try {
        audit(outputs.empty(), "GE would write into the outputs of the run before");
        outputs = run(graphs_.at(id), inputs, options_);
        return 0;
    } catch (const Failure &failure) {
        return failed(failure);
    }
}

Status Session::RemoveGraph(uint32_t id) { return graphs_.erase(id) ? 0 : failed({"E19999: Remove graph failed."}); }

}  // namespace ge

extern "C" void opgoldSimGePlant(const char *faults) { sim::plant(faults); }

extern "C" const char *opgoldSimGeAudit()
{
    static std::string taken;
    sim::audit(!sim::sessions, "a session was left open");
    taken = sim::complaint;
    sim::complaint.clear();
    return taken.empty() ? nullptr : taken.c_str();
}
