#pragma once
#include "graph/tensor.h"

namespace ge {

class Operator {
public:
    bool IsEmpty() const;
    void DynamicInputRegisterByIndex(const char *name, uint32_t count, size_t index);
    void DynamicOutputRegister(const char *name, uint32_t count, bool is_push_back = true);
    Operator &SetInput(const char *name, const Operator &source);
    Operator &SetInput(const char *name, uint32_t index, const Operator &source);
    graphStatus UpdateInputDesc(const char *name, const TensorDesc &desc);
    graphStatus UpdateOutputDesc(const char *name, const TensorDesc &desc);
    graphStatus UpdateDynamicInputDesc(const char *name, uint32_t index, const TensorDesc &desc);
    graphStatus UpdateDynamicOutputDesc(const char *name, uint32_t index, const TensorDesc &desc);

    Operator &SetAttr(const char *name, int64_t value);
    Operator &SetAttr(const char *name, float value);
    Operator &SetAttr(const char *name, bool value);
    Operator &SetAttr(const char *name, const AscendString &value);
    Operator &SetAttr(const char *name, const DataType &value);
    Operator &SetAttr(const char *name, const Tensor &value);
    Operator &SetAttr(const char *name, const std::vector<uint8_t> &value);
    Operator &SetAttr(const char *name, const std::vector<int64_t> &value);
    Operator &SetAttr(const char *name, const std::vector<float> &value);
    Operator &SetAttr(const char *name, const std::vector<bool> &value);
    Operator &SetAttr(const char *name, const std::vector<AscendString> &value);
    Operator &SetAttr(const char *name, const std::vector<DataType> &value);
    Operator &SetAttr(const char *name, const std::vector<Tensor> &value);
    Operator &SetAttr(const char *name, const std::vector<std::vector<int64_t>> &value);

    struct State;
    std::shared_ptr<State> state;
};

class OperatorFactory {
public:
    static Operator CreateOperator(const char *name, const char *type);
};

}  // namespace ge
