#pragma once
#include <map>

#include "graph/operator_factory.h"

namespace ge {

using Status = uint32_t;

class Graph {
public:
    explicit Graph(const char *name);
    Graph &SetInputs(const std::vector<Operator> &inputs);
    Graph &SetOutputs(const std::vector<Operator> &outputs);

    struct State {
        std::vector<Operator> inputs, outputs;
    } state;
};

Status GEInitialize(const std::map<AscendString, AscendString> &options);
Status GEFinalize();
AscendString GEGetErrorMsgV2();

class Session {
public:
    explicit Session(const std::map<AscendString, AscendString> &options);
    ~Session();
    Status AddGraph(uint32_t id, const Graph &graph, const std::map<AscendString, AscendString> &options);
    Status RunGraph(uint32_t id, const std::vector<Tensor> &inputs, std::vector<Tensor> &outputs);
    Status RemoveGraph(uint32_t id);

private:
    std::map<std::string, std::string> options_;
    std::map<uint32_t, Graph> graphs_;
};

}  // namespace ge
