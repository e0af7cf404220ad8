// A stand-in: see README.md. The enums' values are arbitrary, so nothing can rely on them.
#pragma once

#include <stddef.h>
#include <stdint.h>

using aclError = int;
using aclrtStream = void*;
constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_REPEAT_INITIALIZE = 77;
enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST = 21 };
enum aclrtMemcpyKind { ACL_MEMCPY_HOST_TO_DEVICE = 31, ACL_MEMCPY_DEVICE_TO_HOST = 32 };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL = 41 };

extern "C" {
aclError aclInit(const char* config);
aclError aclFinalize();
const char* aclGetRecentErrMsg();
aclError aclrtGetLastError(aclrtLastErrLevel level);
aclError aclrtGetDeviceCount(uint32_t* count);
aclError aclrtSetDevice(int32_t device);
aclError aclrtResetDevice(int32_t device);
aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy policy);
aclError aclrtFree(void* address);
aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind);
}
