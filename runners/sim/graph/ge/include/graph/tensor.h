// The part of GE's interface that the bridge uses, with GE's signatures. What lies behind it is opgold's own.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace ge {

using graphStatus = uint32_t;
enum DataType { DT_FLOAT = 0, DT_MAX = 63 };
enum Format { FORMAT_ND = 2, FORMAT_MAX = 255 };

class AscendString {
public:
    AscendString() = default;
    AscendString(const char *text);
    const char *GetString() const;
    bool operator<(const AscendString &other) const;

private:
    std::shared_ptr<std::string> text_;
};

class Shape {
public:
    explicit Shape(const std::vector<int64_t> &dims);
    std::vector<int64_t> GetDims() const;

private:
    std::vector<int64_t> dims_;
};

class TensorDesc {
public:
    explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType dtype = DT_FLOAT);
    Shape GetShape() const;
    DataType GetDataType() const;
    void SetOriginShape(const Shape &shape);
    void SetOriginFormat(Format format);

    struct State {
        std::vector<int64_t> dims, origin_dims;
        int dtype = DT_FLOAT, format = FORMAT_ND, origin_format = FORMAT_ND;
    } state;
};

class Tensor {
public:
    using DeleteFunc = std::function<void(uint8_t *)>;
    explicit Tensor(const TensorDesc &desc);
    TensorDesc GetTensorDesc() const;
    const uint8_t *GetData() const;
    size_t GetSize() const;
    graphStatus SetData(const uint8_t *data, size_t size);
    graphStatus SetData(uint8_t *data, size_t size, const DeleteFunc &deleter);

    struct State;
    std::shared_ptr<State> state;  // a copy of a tensor shares it
};

}  // namespace ge
