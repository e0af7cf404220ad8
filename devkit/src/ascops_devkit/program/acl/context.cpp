// Starting and ending ACL, its errors, the device and its contexts.
#include <execinfo.h>
#include <unistd.h>

#include <utility>

#include "engine/half.h"
#include "state.h"

namespace ascops::acl {
namespace {

thread_local aclError last_error = ACL_SUCCESS;
thread_local std::string* last_message = nullptr;  // It must outlast the program's destructors.
thread_local bool message_is_new = false;

aclError NeedDevice(const Call& call, int64_t device) {
  const int count = TheChip().arch != 0;
  if (0 <= device && device < count) return ACL_SUCCESS;
  return call.Fail(ACL_ERROR_RT_INVALID_DEVICEID,
                   Text("deviceId must be below the count of ", count, ": it is ", device),
                   "use device 0");
}

aclrtContext OpenContext(const Call& call) {
  if (!state.initialised && !std::exchange(state.warned, true)) {
    Report({"acl",
            true,
            Text(call.name(), " comes before aclInit"),
            "call aclInit(nullptr) first",
            {{call.name(), Here()}}});
  }
  const aclrtContext context = NewHandle();
  state.contexts.insert(context);
  state.streams.emplace(context, Stream{context});
  return context;
}

void CloseContext(aclrtContext context) {
  for (auto each = state.streams.begin(); each != state.streams.end();) {
    const bool own = each->second.context == context;
    if (own) Wait(each->second.clock);
    each = own ? state.streams.erase(each) : std::next(each);
  }
  state.contexts.erase(context);
}

aclError Reset(const Call& call, int32_t device, bool force) {
  ASCOPS_TRY(NeedDevice(call, device));
  if (state.device_users == 0) {
    return call.Decline(ACL_ERROR_RT_CONTEXT_NULL, "the device is not set",
                        "pair it with one aclrtSetDevice");
  }
  state.device_users = force ? 0 : state.device_users - 1;
  if (state.device_users == 0) CloseContext(state.default_context);
  return ACL_SUCCESS;
}

aclError LastError(const Call& call, aclrtLastErrLevel level, bool clears) {
  if (level != ACL_RT_THREAD_LEVEL) {
    return call.Fail(ACL_ERROR_INVALID_PARAM, Text("there is no level ", int(level)),
                     "pass ACL_RT_THREAD_LEVEL");
  }
  return clears ? std::exchange(last_error, ACL_SUCCESS) : last_error;
}

}  // namespace

__attribute__((noinline)) Site Here() {
  void* frames[32];
  void** const end = frames + backtrace(frames, std::size(frames));
  Site site;
  for (void** frame = frames; frame < end; ++frame) site.push_back(uintptr_t(*frame));
  return site;
}

void SetError(aclError code, const std::string& message) {
  if (!last_message) last_message = new std::string;
  *last_message = message;
  message_is_new = true;
  last_error = code;
}

aclError Call::Error(aclError code, bool warning, const std::string& why, const char* fix) const {
  SetError(code, why);
  Report({"acl", warning, Text(name_, " fails with ", code, ": ", why), fix, {{name_, Here()}}});
  return code;
}

aclError Call::Fail(aclError code, const std::string& why, const char* fix) const {
  return Error(code, false, why, fix);
}

aclError Call::Decline(aclError code, const std::string& why, const char* fix) const {
  return Error(code, true, why, fix);
}

aclError Call::NeedPointer(const void* pointer, const char* parameter) const {
  if (pointer) return ACL_SUCCESS;
  return Fail(ACL_ERROR_INVALID_PARAM, Text(parameter, " is null"),
              "look at the call that should have set it");
}

aclError Call::NeedContext(bool harmless) const {
  if (state.contexts.count(current_context)) return ACL_SUCCESS;
  return Error(ACL_ERROR_RT_CONTEXT_NULL, harmless, "this thread has no context",
               "make the call after aclrtSetDevice, and before aclrtResetDevice");
}

}  // namespace ascops::acl

using namespace ascops::acl;

// The file's settings are for dumps and profiling, which change no result.
aclError aclInit(const char* configPath) {
  const Call call(__func__);
  if (configPath && *configPath && access(configPath, R_OK) != 0) {
    return call.Fail(ACL_ERROR_INVALID_FILE, Text("it cannot read ", configPath),
                     "pass nullptr, or a file that exists");
  }
  state.finalised = false;
  // The documents allow this, and tell a program to ignore the code.
  return std::exchange(state.initialised, true) ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize() {
  const Call call(__func__);
  state.initialised = false;
  if (!std::exchange(state.finalised, true)) return ACL_SUCCESS;
  return call.Decline(ACL_ERROR_REPEAT_FINALIZE, "ACL has already ended", "call it once");
}

const char* aclGetRecentErrMsg() {
  return std::exchange(message_is_new, false) ? last_message->c_str() : nullptr;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  return LastError(Call(__func__), level, true);
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
  return LastError(Call(__func__), level, false);
}

float aclFloat16ToFloat(aclFloat16 value) { return ascops::simd::BitCast<half>(value); }

aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }

aclError aclrtGetDeviceCount(uint32_t* count) {
  ASCOPS_TRY(Call(__func__).NeedPointer(count, "count"));
  *count = TheChip().arch != 0;
  return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t deviceId) {
  const Call call(__func__);
  ASCOPS_TRY(NeedDevice(call, deviceId));
  if (state.device_users++ == 0) state.default_context = OpenContext(call);
  current_context = state.default_context;
  return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t* deviceId) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedPointer(deviceId, "deviceId"));
  ASCOPS_TRY(call.NeedContext(true));
  *deviceId = 0;
  return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t deviceId) { return Reset(Call(__func__), deviceId, false); }

aclError aclrtResetDeviceForce(int32_t deviceId) { return Reset(Call(__func__), deviceId, true); }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  const Call call(__func__);
  ASCOPS_TRY(NeedDevice(call, deviceId));
  ASCOPS_TRY(call.NeedPointer(value, "value"));
  const Chip chip = TheChip();
  const bool simt = chip.max_threads > 0;
  const std::map<aclrtDevAttr, int64_t> values = {
      {ACL_DEV_ATTR_AICORE_CORE_NUM, chip.cores / 2},
      {ACL_DEV_ATTR_CUBE_CORE_NUM, chip.cores / 2},
      {ACL_DEV_ATTR_VECTOR_CORE_NUM, chip.cores},
      {ACL_DEV_ATTR_WARP_SIZE, simt * 32},
      {ACL_DEV_ATTR_MAX_THREAD_PER_VECTOR_CORE, chip.max_threads},
      {ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE, simt * chip.ub_bytes},
      {ACL_DEV_ATTR_MAX_BLOCK_PER_GRID, simt * UINT16_MAX},
      {ACL_DEV_ATTR_MAX_THREADS_PER_BLOCK, chip.max_threads},
      {ACL_DEV_ATTR_NPU_ARCH, chip.arch},
  };
  if (!values.count(attr)) {
    return call.Fail(ACL_ERROR_INVALID_PARAM, Text("ascops lacks attribute ", int(attr)),
                     "ask for one that acl.h names");
  }
  *value = values.at(attr);
  return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  ASCOPS_TRY(Call(__func__).NeedPointer(runMode, "runMode"));
  *runMode = ACL_HOST;
  return ACL_SUCCESS;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedPointer(context, "context"));
  ASCOPS_TRY(NeedDevice(call, deviceId));
  *context = current_context = OpenContext(call);
  return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
  const Call call(__func__);
  if (!state.contexts.count(context) || context == state.default_context) {
    return call.Decline(ACL_ERROR_RT_CONTEXT_NULL, "it is no live context of aclrtCreateContext",
                        "destroy each context that you made, once");
  }
  CloseContext(context);
  return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  const Call call(__func__);
  if (!state.contexts.count(context)) {
    return call.Fail(ACL_ERROR_RT_CONTEXT_NULL, "the context is null or destroyed",
                     "pass one from aclrtCreateContext or aclrtGetCurrentContext");
  }
  current_context = context;
  return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  const Call call(__func__);
  ASCOPS_TRY(call.NeedPointer(context, "context"));
  ASCOPS_TRY(call.NeedContext(true));
  *context = current_context;
  return ACL_SUCCESS;
}
