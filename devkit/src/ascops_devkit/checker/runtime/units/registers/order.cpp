// Which loads matter to a result, and what orders a function's loads and stores among themselves.
#include "unit.h"

namespace ascops::checker::registers {

// Keeps the value of `a`.
TracedByte Unit::Join(TracedByte a, TracedByte b) {
  if (!a.origin) a.origin = b.origin;
  if (!b.source || b.source == a.source) return a;
  if (a.source) {
    // The bytes of a lane ask for the same union one after another.
    const Source* const last = sources_.Find(sources_.last());
    const bool same = last && !last->bytes && last->first == a.source && last->second == b.source;
    b.source = same ? sources_.last() : sources_.Add({a.source, b.source, 0, 0, false});
  }
  a.source = b.source;
  return a;
}

TracedByte Unit::Trace(const Lanes& lanes, int lane) {
  TracedByte trace{};
  for (int i = 0; i < lanes.width; ++i) trace = Join(trace, lanes.at(lane)[i]);
  return trace;
}

void Unit::Need(TracedByte trace) {
  if (trace.source && (needed_.empty() || needed_.back() != trace.source)) {
    needed_.push_back(trace.source);
  }
}

// Makes the elements behind what Need was given count as read, each by the load that fetched it.
void Unit::ReadNeeded() {
  std::vector<const Source*> elements;
  while (!needed_.empty()) {
    Source* const source = sources_.Find(needed_.back());
    needed_.pop_back();
    if (!source || std::exchange(source->needed, true)) continue;
    if (source->bytes) {
      elements.push_back(source);
    } else {
      needed_.insert(needed_.end(), {source->first, source->second});
    }
  }
  std::sort(elements.begin(), elements.end());

  const auto call = context_.call;
  for (size_t next = 0; next < elements.size();) {
    const Source& first = *elements[next];
    int64_t end = first.second;
    while (next < elements.size() && elements[next]->first == first.first &&
           elements[next]->second == end && elements[next]->rival == first.rival) {
      end += elements[next++]->bytes;
    }
    const Transfer& load = *transfers_.Find(first.first);
    context_.call = {context_.sites[load.site].action, PIPE_V, load.site};
    const int64_t bytes = end - first.second;
    order_.Touch(memory_.LocateLocal(*load.buffer, load.buffer->data + first.second, bytes, 1),
                 bytes, Use::kRead);
    if (first.rival) ReportRivals(first.first, first.rival, first.second, bytes);
  }
  context_.call = call;
}

uint32_t Unit::Record(MemType kind, Buffer& buffer, const Register* through) {
  return transfers_.Add({Here().site, kind, &buffer, through,
                         fences_[int(MemType::VEC_STORE)][int(MemType::VEC_LOAD)]});
}

Unit::LastUse* Unit::LastUses(const Buffer& buffer) {
  last_uses_.resize(std::max<size_t>(last_uses_.size(), buffer.offset + buffer.bytes));
  return last_uses_.data() + buffer.offset;
}

// Whether the instruction in progress, which is `later`, waits for `earlier`.
bool Unit::Fenced(uint32_t earlier, uint32_t later) {
  const Transfer* const first = transfers_.Find(earlier);
  const Transfer& second = *transfers_.Find(later);
  // Two scalar accesses have the same register too: none.
  if (!first || first->through == second.through) return true;
  if (earlier <= fences_[int(first->kind)][int(second.kind)]) return true;
  // A store waits for the loads that its value comes from, and loads finish in order.
  const Transfer* const awaited =
      second.kind == MemType::VEC_STORE ? transfers_.Find(after_) : nullptr;
  if (!awaited) return false;
  return first->kind == MemType::VEC_LOAD
             ? earlier <= after_
             : first->kind == MemType::VEC_STORE && earlier <= awaited->stores_done;
}

// Returns the element's source.
uint32_t Unit::NoteLoad(uint32_t load, int64_t offset, int bytes) {
  LastUse* const uses = LastUses(*transfers_.Find(load)->buffer) + offset;
  const uint32_t id = sources_.Add({load, uint32_t(offset), 0, uint8_t(bytes), false});
  for (int i = 0; i < bytes; ++i) {
    if (!Fenced(uses[i].store, load)) sources_.Find(id)->rival = uses[i].store;
    uses[i].loaded = id;
  }
  return id;
}

void Unit::NoteStore(uint32_t store, int64_t offset, int64_t bytes) {
  LastUse* const uses = LastUses(*transfers_.Find(store)->buffer) + offset;
  uint32_t rival = 0;
  for (int64_t i = 0; i < bytes; ++i) {
    if (!Fenced(uses[i].store, store)) rival = uses[i].store;
    Source* const loaded = sources_.Find(uses[i].loaded);
    if (loaded && !Fenced(loaded->first, store)) {
      if (loaded->needed) rival = loaded->first;
      if (!loaded->rival) loaded->rival = store;
    }
    uses[i] = {store, 0};
  }
  if (rival) ReportRivals(rival, store, offset, bytes);
}

void Unit::ScalarAccess(const Place& place, int64_t bytes, Use use) {
  const int64_t offset = place.offset - place.buffer->offset;
  if (use != Use::kRead) {
    return NoteStore(Record(MemType::SCALAR_STORE, *place.buffer, nullptr), offset, bytes);
  }
  const uint32_t load = Record(MemType::SCALAR_LOAD, *place.buffer, nullptr);
  for (int64_t i = 0; i < bytes; ++i) {
    const uint32_t store = LastUses(*place.buffer)[offset + i].store;
    if (!Fenced(store, load)) return ReportRivals(store, load, offset, bytes);
  }
}

void Unit::ReportRivals(uint32_t one, uint32_t other, int64_t offset, int64_t bytes) {
  constexpr const char* kKinds[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
  const Transfer &first = *transfers_.Find(std::min(one, other)),
                 &second = *transfers_.Find(std::max(one, other));
  const auto party = [&](const Transfer& transfer) {
    return Party{transfer.site, core().index, PIPE_V, -1,
                 int(transfer.kind) % 2 ? "reads" : "writes"};
  };
  const Party a = party(first), b = party(second);
  if (context_.findings.Repeats("missing-sync", {a, b})) return;
  Bytes where = memory_.BytesOf(*first.buffer);
  where.begin = offset, where.end = offset + bytes;
  Report({"missing-sync",
          Text(context_.sites[b.site].action, " ", b.verb, " bytes that ",
               context_.sites[a.site].action, " ", a.verb,
               " in the same vector function, and nothing orders them"),
          Text("add LocalMemBar<MemType::", kKinds[int(first.kind)],
               ", MemType::", kKinds[int(second.kind)], ">() between the two"),
          {a, b},
          where});
}

void Unit::Barrier(MemType earlier, MemType later) {
  const auto covers = [](MemType type, int kind) {
    return int(type) == kind || type == (kind < 2 ? MemType::VEC_ALL : MemType::SCALAR_ALL);
  };
  for (int first = 0; first < 4; ++first) {
    for (int second = 0; second < 4; ++second) {
      if (covers(earlier, first) && covers(later, second))
        fences_[first][second] = transfers_.last();
    }
  }
}

}  // namespace ascops::checker::registers
