// The program that a project's host code is linked into. It answers requests until they end.
// Its headers are its own parts: one translation unit compiles faster than several.
#include "definitions.h"
#include "request.h"
#include "support.h"
#include "traps.h"

namespace ascops::host {
namespace {

// Projects outgrow the documented 2,048 bytes without asking for more.
constexpr size_t kLeastCapacity = 128 << 10;

std::string Reply(const char* key, const std::string& json) {
  Facts facts;
  facts.Json(key, json);
  return facts.Object();
}

// `read` gives what was inferred of an output.
template <typename Context>
std::string Infer(const char* step, ge::graphStatus (*callback)(Context*),
                  const gert::ComputeNodeInfo& node, const Side& outputs,
                  std::string (*read)(const Slot&)) {
  if (!callback) return Reply("missing", "true");
  for (size_t at = 0; at < outputs.count; ++at) {
    Slot& slot = outputs.slots[at];
    slot.tensor.MutableOriginShape() = slot.least = slot.most = {};
  }
  Context context(node);
  if (callback(&context) != ge::GRAPH_SUCCESS) return Reply("refused", Quoted(step));
  Array inferred;
  for (size_t at = 0; at < outputs.count; ++at) inferred << read(outputs.slots[at]);
  return Reply("outputs", inferred);
}

std::string Hex(const void* data, size_t size) {
  std::string json(2 * size + 2, '"');
  char* to = &json[1];
  for (auto* at = static_cast<const uint8_t*>(data); size--; ++at) {
    *to++ = "0123456789abcdef"[*at >> 4];
    *to++ = "0123456789abcdef"[*at & 15];
  }
  return json;
}

std::string Tiled(const gert::TilingData& data, const Launch& launch) {
  const size_t size = data.GetDataSize();
  Facts facts;
  facts.Json("size", ToJson(size));
  facts.Json("capacity", ToJson(data.GetCapacity()));
  facts.Json("data", Hex(data.GetData(), size <= data.GetCapacity() ? size : 0));
  facts.Json("launch", Array() << ToJson(launch.key) << ToJson(uint64_t{launch.blocks})
                               << ToJson(launch.workspaces[0])
                               << ToJson(uint64_t{launch.dynamic_ub}) << ToJson(launch.needs_init));
  return facts.Object();
}

std::string Tile(const Callbacks& callbacks, const gert::ComputeNodeInfo& node) {
  if (!callbacks.tile) return Reply("missing", "true");
  void* info = callbacks.make_info ? callbacks.make_info() : nullptr;
  const size_t capacity = std::max(callbacks.capacity, kLeastCapacity);
  void* bytes = calloc(capacity, 1);
  gert::TilingData data(bytes, capacity);
  Launch launch;
  gert::TilingParseContext parsing(node, info);
  gert::TilingContext tiling(node, info, data, launch);
  const char* refused = callbacks.parse && callbacks.parse(&parsing) ? "TilingParse"
                        : callbacks.tile(&tiling)                    ? "tiling"
                                                                     : nullptr;
  std::string reply = refused ? Reply("refused", Quoted(refused)) : Tiled(data, launch);
  if (info) callbacks.drop_info(info);
  free(bytes);
  return reply;
}

std::string Answer(Request request) {
  const char* step = request.Bytes();
  if (!strcmp(step, "Describe")) return Describe();
  Side outputs;
  const gert::ComputeNodeInfo node = request.Node(outputs);
  const Callbacks& callbacks = CallbacksOf(node.GetNodeType());
  if (!strcmp(step, "Tiling")) return Tile(callbacks, node);
  if (!strcmp(step, "InferDataType")) {
    return Infer(step, callbacks.infer_dtypes, node, outputs,
                 [](const Slot& slot) { return ToJson(slot.tensor.GetDataType()); });
  }
  if (!strcmp(step, "InferShape")) {
    return Infer(step, callbacks.infer_shapes, node, outputs,
                 [](const Slot& slot) { return ToJson(slot.tensor.GetOriginShape()); });
  }
  return Infer(step, callbacks.infer_ranges, node, outputs,
               [](const Slot& slot) { return ToJson(*slot.shapes.GetMax()); });
}

}  // namespace
}  // namespace ascops::host

int main() {
  using namespace ascops::host;
  MakeDefinitions();
  FILE* input = fdopen(requests, "rb");
  for (size_t size; fread(&size, sizeof size, 1, input) == 1;) {
    auto* words = static_cast<int64_t*>(malloc(size));
    if (fread(words, 1, size, input) != size) break;
    RestartTimer();
    const std::string reply = Answer(Request(words)).append("\n");
    fflush(stdout);
    Send(reply.data(), reply.size());
  }
  _exit(0);
}
