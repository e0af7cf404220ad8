#include "units/product.h"

namespace ascops::checker {
namespace {

constexpr char kLent[] = "a Matmul object's buffer";
constexpr char kUnusedByProduct[] = "bytes that a Matmul object never wrote";
// Only its pages that are used take memory.
constexpr int64_t kSystemWorkspace = 1 << 30;

}  // namespace

bool Products::OnCube(const char* name) {
  if (launch().cubes > 0) return core().Is(Kind::kCube);
  Begin(name);
  Fail({"core-kind",
        "a Matmul object needs a cube core, and the kernel runs on none",
        "mark the entry __mix__(1, 2) or, with ASCENDC_CUBE_ONLY, __cube__",
        {Here()}});
}

void Products::Borrow() {
  Core& cube = *context_.Partner(Kind::kCube);
  if (!cube.serves) {
    Begin("Matmul");
    core().awaits_service = true, core().waits_at = Here().site;
    const char* const name = std::exchange(context_.alias, nullptr);
    Fiber::Suspend();
    context_.alias = name;
  }
  Begin("Matmul", PIPE_MTE3);
  const News request = order_.Tell(PIPE_MTE3);
  client_ = std::exchange(context_.core, &cube);
  Begin("Matmul");
  order_.Hear(PIPE_S, request);
}

uint32_t Products::GiveBack() {
  Begin("Matmul");
  client_->products.replies.push_back(order_.Tell(PIPE_S));
  context_.core = client_;
  return core().products.replies.size();
}

void Products::Collect(uint32_t ticket) {
  Begin("Matmul");
  order_.Hear(PIPE_S, core().products.replies[ticket - 1]);
}

// Each vector core has a part of L1 to itself, for which its own copy of that memory stands.
LocalView Products::OfCube(LocalView tensor) {
  Begin("Matmul");
  const Buffer own = *memory_.Locate(tensor, 0).buffer;
  order_.Await(PIPE_S,
               order_.Raise(PIPE_MTE2));  // On a chip the cube core makes that copy, in turn.
  Core& cube = *context_.Partner(Kind::kCube);
  uint32_t& handle = core().products.on_cube[tensor.buffer];
  if (!handle) {
    Buffer& alias = cube.buffers.emplace_back(Buffer{own.local, own.data, own.offset, own.bytes, 0,
                                                     own.made_at, Buffer::State::kScratch, 0});
    alias.name = "a TSCM buffer", alias.position = TPosition::TSCM;
    handle = cube.buffers.size();
  }
  return {tensor.data, tensor.bytes, handle};
}

int64_t Products::Capacity(TPosition position) {
  return platform().*chip().memories[int(chip().PositionOf(position).space)].bytes;
}

LocalView Products::Add(Local& local, int64_t address, int64_t bytes, TPosition position) {
  const SiteId site = Here().site;
  Buffer& buffer =
      core().buffers.emplace_back(Buffer{&local, local.storage->Landing() + address, address, bytes,
                                         0, site, Buffer::State::kScratch, site});
  buffer.name = kLent, buffer.position = position;
  return {buffer.data, uint32_t(bytes), uint32_t(core().buffers.size())};
}

LocalView Products::Lend(TPosition position, int64_t address, int64_t bytes) {
  Begin("Matmul");
  const Space space = chip().PositionOf(position).space;
  Local& local = memory_.LocalOf(core(), space);
  const int64_t taken = space == Space::kL1 && !local.placed ? local.used : 0;
  if (address < taken || address + bytes > local.capacity) {
    Fail({"cube-exhausted",
          Text("the Matmul object's tiles do not fit ", local.rules->name, ", which has ",
               local.capacity - taken, " bytes free"),
          "make the base tile or the kernel's own buffers smaller",
          {Here()}});
  }
  const LocalView view = Add(local, address, bytes, position);
  std::fill_n(core().buffers.back().origins(), bytes, memory_.OriginOf(kUnusedByProduct));
  return view;
}

LocalView Products::Sums(const void* object, int64_t bytes) {
  Begin("Matmul");
  Local& local = core().products.sums[object];
  if (local.capacity < bytes) {
    const int64_t capacity = std::max(bytes, Capacity(TPosition::CO1));
    local = {&chip().memories[int(Space::kL0c)], Storage::Take(capacity), capacity};
    std::fill_n(local.storage->origins.begin(), capacity, memory_.OriginOf(kUnusedByProduct));
  }
  return Add(local, 0, bytes, TPosition::CO1);
}

void Products::Release() {
  auto& buffers = core().buffers;
  while (!buffers.empty() && buffers.back().name == kLent) buffers.pop_back();
}

int64_t Products::Overrun(const void* address, int64_t bytes) {
  for (const Global& global : memory_.globals()) {
    if (!global.mapping->Near(address)) continue;
    const int64_t end = static_cast<const uint8_t*>(address) - global.data + bytes;
    return end > global.array->bytes + global.padding ? end - global.array->bytes : 0;
  }
  return 0;  // The copy itself is then at fault.
}

uint8_t* Products::Workspace(int64_t bytes) {
  Begin("Matmul");
  if (!workspace_) {
    array_.name = "the system's workspace";
    array_.role = Role::kWorkspace, array_.bytes = kSystemWorkspace;
    mapping_ = std::make_unique<Mapping>(2 * kSystemWorkspace, Mapping::kPage);
    workspace_ = &memory_.globals().emplace_back();
    workspace_->array = &array_, workspace_->mapping = mapping_.get();
    workspace_->data = mapping_->data(), workspace_->origins = mapping_->data() + kSystemWorkspace;
  }
  if (std::exchange(workspace_launch_, context_.launch_index) != context_.launch_index) {
    workspace_used_ = 0;
  }
  const int64_t at = std::exchange(workspace_used_, workspace_used_ + (bytes + 511) / 512 * 512);
  Require("the workspace of all Matmul objects", workspace_used_, 0, kSystemWorkspace);
  std::fill_n(workspace_->origins + at, bytes, memory_.OriginOf(kUnusedByProduct));
  return workspace_->data + at;
}

}  // namespace ascops::checker
