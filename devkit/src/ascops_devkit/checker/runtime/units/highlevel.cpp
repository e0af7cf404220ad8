#include "units/highlevel.h"

namespace ascops::checker {
namespace {

constexpr char kStackName[] = "the stack buffer";
constexpr char kUsedSpace[] = "temporary space that a high-level call has used";
constexpr char kGivenUp[] = "a source that a high-level call was allowed to spoil";

bool IsResult(const Argument& argument) { return argument.role >= Argument::kResult; }

bool Overlap(const Argument& a, const Argument& b) {
  return std::max(a.view.data, b.view.data) <
         std::min(a.view.data + a.bytes, b.view.data + b.bytes);
}

bool HoldsResult(const Request& request, const Argument& source) {
  return std::any_of(request.begin(), request.end(),
                     [&](const Argument& each) { return IsResult(each) && Overlap(each, source); });
}

}  // namespace

LocalView HighLevel::Enter(const Request& request, uint32_t bytes) {
  // The pages do not say whether a call orders itself with the vector calls around it. One that is
  // made of many has barriers of its own, so it is taken to.
  order_.Await(PIPE_V, order_.Raise(PIPE_V));
  // On a cube core it goes through its steps, which do nothing there.
  memory_.LocalOf(core(), Space::kUb);
  context_.BeginOn(Kind::kVector, request.name, PIPE_V);
  CheckType(request);
  spoilt_.clear();
  bool works = false;
  for (const Argument& each : request) {
    if (each.bytes == 0) continue;
    const Place place = memory_.Locate(each.view, each.bytes, each.alignment);
    if (IsResult(each)) {
      works = true;
      if (each.role == Argument::kResult) CheckSources(request, each);
    } else if (each.role != Argument::kSource && !HoldsResult(request, each)) {
      spoilt_.push_back(
          {place, each.bytes, each.role == Argument::kSpoilt ? kGivenUp : kUsedSpace});
    }
  }
  // A chip with registers can keep every value in them.
  const int64_t least = chip().registers ? 0 : request.least;
  if (works && request.most > 0) {
    request.temporary.buffer == kStackBuffer ? TakeStack(request, least)
                                             : TakeTemporary(request, least);
  }
  context_.within = {request.name, PIPE_V, Here().site};
  modes_ = {(kDefaultControl & ~kIeeeFloats) | (core().control & kIeeeFloats)};
  SwapState();
  return LendMemory(bytes);
}

void HighLevel::Leave() {
  call() = std::exchange(context_.within, {});
  core().buffers.pop_back();
  SwapState();
  for (const auto& [place, bytes, reason] : spoilt_) {
    order_.Touch(place, bytes, Use::kWrite);
    std::fill_n(place.origins, bytes, memory_.OriginOf(reason));
  }
  order_.Await(PIPE_V, order_.Raise(PIPE_V));
}

// `host` has the calls of both chips, and computes as the cpu back end does.
void HighLevel::SwapState() {
  std::swap(context_.chip, chip_);
  std::swap(core().control, modes_.control);
  std::swap(core().mask, modes_.mask);
  std::swap(core().mask_kind, modes_.mask_kind);
  std::swap(core().counter_mode, modes_.counter_mode);
  std::swap(core().last_sum, modes_.last_sum);
}

LocalView HighLevel::LendMemory(uint32_t bytes) {
  if (own_.capacity < bytes) {
    own_ = {core().ub().rules, Storage::Take(bytes), bytes};
    own_.is_private = true;
    std::fill_n(own_.storage->origins.begin(), bytes, 0);
  }
  uint8_t* const data = own_.storage->slots.data() + Storage::kMargin;
  const SiteId site = Here().site;
  core().buffers.push_back({&own_, data, 0, bytes, 0, site, Buffer::State::kScratch, site});
  return {data, bytes, uint32_t(core().buffers.size())};
}

void HighLevel::CheckType(const Request& request) {
  const uint32_t types = (chip().types & SetOf(TypeColumn::k910b) ? request.on_910b : 0) |
                         (chip().types & SetOf(TypeColumn::k950) ? request.on_950 : 0);
  if (types == 0) context_.Lack(request.name, ChipOf(3510));
  if (types & SetOf(request.type)) return;
  std::string names;
  for (int type = 0; type < int(Type::kOther); ++type) {
    if (types >> type & 1) names += Text(names.empty() ? "" : ", ", TypeName(Type(type)));
  }
  Fail({"unsupported",
        Text(request.name, " does not take ", TypeName(request.type), " on ", platform().name),
        Text("cast to one of: ", names),
        {Here()}});
}

void HighLevel::Needs950(const char* what) {
  call() = context_.within;
  if (!(chip_.types & SetOf(TypeColumn::k950))) context_.Lack(what, ChipOf(3510));
}

Finding HighLevel::Overlapping(const Argument& written, const Argument& other, const char* fix) {
  const uint8_t* const begin = std::max(written.view.data, other.view.data);
  const int64_t bytes =
      std::min(written.view.data + written.bytes, other.view.data + other.bytes) - begin;
  const Place place = memory_.LocateLocal(memory_.BufferOf(written.view), begin, bytes, 1);
  return {"overlap",
          Text(call().name, "'s ", written.name, " overlaps its ", other.name,
               ", which the call's page does not allow"),
          fix,
          {Here()},
          memory_.BytesOf(place, bytes)};
}

void HighLevel::CheckSources(const Request& request, const Argument& result) {
  for (const Argument& source : request) {
    if (IsResult(source) || !Overlap(result, source)) continue;
    Finding finding = Overlapping(result, source, "give the result a tensor of its own");
    // A call that keeps nothing aside is as good as one basic call, which may work in place.
    finding.warning =
        request.most == 0 && result.view.data == source.view.data && result.bytes == source.bytes;
    Report(std::move(finding));
  }
}

void HighLevel::TakeTemporary(const Request& request, int64_t least) {
  const LocalView& given = request.temporary;
  const int64_t size = given.buffer ? std::max(int32_t(given.bytes), 0) : 0;
  if (size < least) {
    Report({"temporary-space",
            Text(request.name, " needs at least ", least, " bytes of temporary space on ",
                 platform().name, ": it is given ", size),
            "ask the call's Get...MaxMinTmpSize in the tiling, and give it that much",
            {Here()}});
  }
  const Argument used{"temporary space", Argument::kResult, given, std::min(size, request.most)};
  if (used.bytes == 0) return;
  const Place place = memory_.Locate(given, used.bytes);
  for (const Argument& other : request) {
    if (!Overlap(used, other)) continue;
    // One fault is enough: the operand is not made undefined as well.
    return Report(Overlapping(used, other, "give the temporary space a buffer of its own"));
  }
  spoilt_.push_back({place, used.bytes, kUsedSpace});
}

void HighLevel::TakeStack(const Request& request, int64_t least) {
  const Local& ub = core().ub();
  const int64_t room = ub.capacity - ub.used;
  if (least > 0 && !core().pipe_opened_at) {
    Report({"temporary-space",
            Text(request.name, " takes its temporary space from a TPipe, and none is alive"),
            "pass a tensor of temporary space",
            {Here()}});
  } else if (room < least) {
    Report({"temporary-space",
            Text(request.name, " needs at least ", least, " bytes of free UB on ", platform().name,
                 ": the buffers leave ", room),
            "leave what the call's Get...MaxMinTmpSize gives, or pass a tensor of temporary space",
            {At(ub.grown_at), Here()}});
  }
  if (least == 0) return;
  for (uint32_t i = core().retired; i < core().buffers.size(); ++i) {
    Buffer& buffer = core().buffers[i];
    if (buffer.name != kStackName || buffer.offset != ub.used) continue;
    const int64_t bytes = std::min(buffer.bytes, request.most);
    spoilt_.push_back({memory_.LocateLocal(buffer, buffer.data, bytes, 1), bytes, kUsedSpace});
  }
}

void HighLevel::Inherit(const Operand& dst, const Operand& src, int64_t count) {
  call() = context_.within;
  const Origin* const from = memory_.Locate(src.view, count * src.element_bytes).origins;
  if (!FirstOrigin(from, count * src.element_bytes)) return;
  Origin* const to = memory_.Locate(dst.view, count * dst.element_bytes).origins;
  for (int64_t i = 0; i < count; ++i) {
    if (const Origin origin = FirstOrigin(from + i * src.element_bytes, src.element_bytes)) {
      std::fill_n(to + i * dst.element_bytes, dst.element_bytes, origin);
    }
  }
}

LocalView HighLevel::PopStack(TPosition position) {
  Begin("PopStackBuffer");
  Local& local = buffers_.LocalAt(position);
  if (!core().pipe_opened_at) {
    Fail({"queue", "PopStackBuffer is called while no TPipe is alive", "make one first", {Here()}});
  }
  const auto is_stack = [&](const Buffer& each) {
    return each.name == kStackName && each.local == &local && each.offset == local.used;
  };
  auto& all = core().buffers;
  const uint32_t index =
      std::find_if(all.begin() + core().retired, all.end(), is_stack) - all.begin();
  if (index == all.size()) {
    buffers_.CheckCount(1);
    buffers_.AddBuffer(local, local.used, local.capacity - local.used, 0);
    all.back().name = kStackName;
  }
  return {all[index].data, uint32_t(all[index].bytes), index + 1};
}

}  // namespace ascops::checker
