// A request, as _calls.py writes it: 64-bit words, and strings of bytes padded to whole words.
#pragma once

#include "ascops_host/prelude.h"

namespace ascops::host {

// What it returns lasts as long as it does.
class Request {
 public:
  // `words` comes from malloc.
  explicit Request(int64_t* words) : at_(words) { owned_[count_++] = words; }
  ~Request() {
    while (count_) free(owned_[--count_]);
  }

  char* Bytes() {
    const int64_t size = Word();
    char* bytes = reinterpret_cast<char*>(at_);
    at_ += size / 8 + 1;
    return bytes;
  }

  // It also sets the chip.
  gert::ComputeNodeInfo Node(Side& outputs) {
    const char* op = Bytes();
    chip.arch = Word();
    chip.cores = Word();
    chip.cube_cores = Word();
    chip.ub_bytes = Word();
    const Side inputs = Tensors();
    outputs = Tensors();
    const size_t count = Word();
    const void** values = Make<const void*>(count);
    for (size_t at = 0; at < count; ++at) values[at] = Bytes();
    return {op, inputs, outputs, {values, count}};
  }

 private:
  int64_t Word() { return *at_++; }

  template <typename T>
  T* Make(size_t count) {
    return static_cast<T*>(owned_[count_++] = calloc(count, sizeof(T)));
  }

  Side Tensors() {
    Side side;
    side.declared_count = Word();
    auto* declared = Make<gert::AnchorInstanceInfo>(side.declared_count);
    for (size_t at = 0; at < side.declared_count; ++at) {
      declared[at] = gert::AnchorInstanceInfo(side.count, Word());
      side.count += declared[at].GetInstanceNum();
    }
    side.declared = declared;
    side.slots = Make<Slot>(side.count);
    for (size_t at = 0; at < side.count; ++at) Fill(side.slots[at]);
    return side;
  }

  void Fill(Slot& slot) {
    const auto type = static_cast<ge::DataType>(Word());
    gert::StorageShape shape;
    for (int64_t rank = Word(); rank > 0; --rank) shape.MutableOriginShape().AppendDim(Word());
    slot.least = slot.most = shape.MutableStorageShape() = shape.GetOriginShape();
    const bool has_data = Word();
    const ge::Format format = ge::TypeUtils::SerialStringToFormat(Bytes());
    char* data = Bytes();
    slot.tensor =
        gert::Tensor(shape, {format, format, {}}, has_data ? gert::kOnHost : gert::kOnDeviceHbm,
                     type, has_data ? data : nullptr);
    slot.shapes = {&slot.least, &slot.most};
    slot.tensors = gert::TensorRange(&slot.tensor);
  }

  int64_t* at_;
  void* owned_[6];  // The words, the attributes, and two arrays for each side.
  int count_ = 0;
};

}  // namespace ascops::host
