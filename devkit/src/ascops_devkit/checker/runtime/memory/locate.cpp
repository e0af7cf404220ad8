// From a tensor or an address to bytes that the call may use.
#include "memory/memory.h"

namespace ascops::checker {

Bytes Memory::BytesOf(const Buffer& buffer) const {
  if (buffer.name) return {buffer.name, buffer.made_at, 0, buffer.bytes};
  if (!buffer.queue) {
    const Local& local = *buffer.local;
    return {local.placed ? local.rules->name : "a TBuf", buffer.made_at, 0, buffer.bytes};
  }
  const char* const position = chip().PositionOf(core().queues[buffer.queue - 1].position).name;
  return {Text(position[0] == 'A' ? "an " : "a ", position, " queue's buffer"), buffer.made_at, 0,
          buffer.bytes};
}

Bytes Memory::BytesOf(const Place& place, int64_t bytes) const {
  Bytes result = place.global ? Bytes{place.global->array->name} : BytesOf(*place.buffer);
  result.begin = place.offset - (place.global ? 0 : place.buffer->offset);
  result.end = result.begin + bytes;
  if (place.global || place.buffer->name) return result;
  for (const Local::Tensor& tensor : place.buffer->local->tensors) {
    if (tensor.begin <= place.offset && place.offset < tensor.end) result.made_at = tensor.made_at;
  }
  return result;
}

Buffer& Memory::BufferOf(LocalView tensor) {
  if (tensor.buffer == 0 || tensor.buffer > core().buffers.size()) {
    Fail({"queue",
          Text(call().name, " is given a tensor that has no buffer"),
          "take it from AllocTensor, or from a TBuf after InitBuffer",
          {Here()}});
  }
  return core().buffers[tensor.buffer - 1];
}

// The buffer that a raw pointer started in, even if it has since left it. Null outside UB.
Buffer* Memory::BufferAt(const void* address) {
  if (!core().ub().storage) return nullptr;
  const Storage& ub = *core().ub().storage;
  const uint64_t distance = uintptr_t(address) - uintptr_t(ub.slots.data());
  if (distance >= ub.slots.bytes()) return nullptr;
  const uint64_t slot = distance / ub.slot_bytes;
  return slot < core().slots.size() ? &core().buffers[core().slots[slot] - 1] : nullptr;
}

void Memory::CheckRemainder(const Place& place, int64_t bytes, int64_t alignment) {
  if (place.offset % alignment == 0) return;
  Report({"misaligned",
          Text(call().name, " needs an address that is a multiple of ", alignment, " bytes: it is ",
               place.offset % alignment, " past one"),
          alignment >= kBlock ? Text("start the tensor on a ", alignment, "-byte block")
                              : "start on a whole element",
          {Here()},
          BytesOf(place, bytes)});
}

Place Memory::LocateLocal(Buffer& buffer, const uint8_t* address, int64_t bytes,
                          int64_t alignment) {
  const int64_t begin = uintptr_t(address) - uintptr_t(buffer.data);
  Place place{nullptr, &buffer, buffer.offset + begin, const_cast<uint8_t*>(address), nullptr};
  if (buffer.state == Buffer::State::kQueued) {
    Fail({"queue",
          Text(call().name, " is given a tensor that is still in its queue"),
          "use the tensor that DeQue returns",
          {At(buffer.changed_at), Here()},
          BytesOf(buffer)});
  }
  if (buffer.state == Buffer::State::kFree || buffer.state == Buffer::State::kRetired) {
    Fail({"use-after-free",
          Text(call().name, " is given a tensor that was freed"),
          "free it once, after its last use",
          {At(buffer.changed_at), Here()},
          BytesOf(buffer)});
  }
  if (begin < 0 || bytes < 0 || begin > buffer.bytes - bytes) {
    Fail({"out-of-tensor",
          Text(call().name, " runs outside a ",
               buffer.local->rules->kind == Kind::kVector
                   ? Text("UB buffer of ", buffer.bytes, " bytes")
                   : Text("buffer of ", buffer.bytes, " bytes of ", buffer.local->rules->name)),
          "make the buffer larger, or mend the offset or the count",
          {Here()},
          BytesOf(place, bytes)});
  }
  CheckAlignment(place, bytes, alignment);
  place.origins = buffer.origins() + begin;
  return place;
}

Place Memory::Locate(LocalView tensor, int64_t bytes, int64_t alignment) {
  const Place place = LocateLocal(BufferOf(tensor), tensor.data, bytes, alignment);
  // A tensor owns the rest of its last block, which DataCopyPad fills.
  const int64_t size = int32_t(tensor.bytes);
  if (place.offset + bytes > WholeBlocks(place.offset + size)) {
    Fail({"out-of-tensor",
          Text(call().name, " uses ", bytes, " bytes of a tensor that has ",
               std::max<int64_t>(size, 0)),
          "make the tensor larger, or mend the offset or the count",
          {Here()},
          BytesOf(place, bytes)});
  }
  return place;
}

Place Memory::LocateGlobal(const void* address, int64_t bytes, int64_t alignment, Use use) {
  const char* const verb = use == Use::kRead ? "reads" : "writes";
  for (Global& global : globals_) {
    if (!global.mapping->Near(address)) continue;
    const Array& array = *global.array;
    const int64_t offset = uintptr_t(address) - uintptr_t(global.data);
    context_.wraps.UseAsOffset(offset, [&] { return Here(verb); });
    Place place{&global, nullptr, offset, global.data + offset, nullptr};
    if (offset < 0 || bytes < 0 || offset > array.bytes + global.padding - bytes) {
      Fail({"out-of-buffer",
            Text(call().name, " ", verb, " outside ", array.name, ", which has ", array.bytes,
                 " bytes"),
            "mend the offset, or the length of the tail; DataCopyPad copies any length",
            {Here(verb)},
            BytesOf(place, bytes)});
    }
    if (use != Use::kRead) {
      if (array.role == Role::kInput) {
        Fail({"read-only",
              Text(call().name, " writes ", array.name, ", which is read-only"),
              "write to an output or to workspace",
              {Here(verb)},
              BytesOf(place, bytes)});
      }
      global.written = true;
      context_.idle_reads = 0;
    } else {
      CheckPolling(address);
    }
    CheckAlignment(place, bytes, alignment);
    if (const int64_t past = offset + bytes - array.bytes; past > 0) {
      UsePadding(global, std::max<int64_t>(past - bytes, 0), past, use);
    }
    if (global.origins) place.origins = global.origins + offset;
    return place;
  }
  for (const Local& local : core().locals) {
    if (!local.storage ||
        uintptr_t(address) - uintptr_t(local.storage->slots.data()) >= local.storage->slots.bytes())
      continue;
    if (local.rules->kind == Kind::kVector) continue;
    Fail({"unsupported",
          Text(call().name, " ", verb, " ", local.rules->name,
               " through a pointer, and only the cube's calls reach it"),
          "copy it to global memory first",
          {Here(verb)}});
  }
  const bool null = uintptr_t(address) < (1 << 28);
  Fail(
      {"out-of-buffer",
       Text(call().name, " ", verb, null ? " through a null pointer" : " far outside every buffer"),
       null ? "call SetGlobalBuffer first, and skip an optional input that is absent"
            : "look for an offset that overflowed, or went below 0",
       {Here(verb)}});
}

// A strided array does not own the bytes between its elements.
void Memory::CheckGaps(const Place& place, int64_t bytes) {
  const Array& array = *place.global->array;
  const int64_t own = std::min(bytes, array.bytes - place.offset);  // The rest is padding.
  if (!array.gaps || own <= 0 || !FirstOrigin(array.gaps + place.offset, own)) return;
  Fail({"out-of-buffer",
        Text(call().name, " writes between the elements of ", array.name),
        "follow the tensor's strides",
        {Here("writes")},
        BytesOf(place, bytes)});
}

// A loop of cached loads, or of the scalar unit's, never gives other cores a turn.
void Memory::CheckPolling(const void* address) {
  constexpr int64_t kMostIdleReads = 1 << 21;
  const uintptr_t line = uintptr_t(address) / kLine;
  if (std::exchange(recent_lines_[line % std::size(recent_lines_)], line) != line)
    context_.idle_reads = 0;
  if (++context_.idle_reads > kMostIdleReads) {
    Fail({"hang",
          Text("a loop has read the same global memory ", kMostIdleReads,
               " times and written nothing"),
          context_.thread < 0
              ? "to wait for another core use SyncAll; otherwise mend the loop's condition"
              : "to wait for a flag read it through volatile; otherwise mend the loop's condition",
          {Here("reads")}});
  }
}

}  // namespace ascops::checker
