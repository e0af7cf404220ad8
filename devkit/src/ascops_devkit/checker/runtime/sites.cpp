#include "sites.h"

#include <link.h>
#include <unistd.h>

namespace ascops::checker {

Image ImageAround(const void* address) {
  Image image{uintptr_t(address), 0};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        Image loaded{info->dlpi_addr, 0};
        for (int i = 0; i < info->dlpi_phnum; ++i) {
          const auto& segment = info->dlpi_phdr[i];
          if (segment.p_type != PT_LOAD) continue;
          loaded.bytes = segment.p_vaddr + segment.p_memsz;
          if (!(segment.p_flags & PF_X)) continue;
          loaded.code_begin = (loaded.begin + segment.p_vaddr) / getpagesize() * getpagesize();
          loaded.code_bytes = loaded.begin + loaded.bytes - loaded.code_begin;
        }
        Image& wanted = *static_cast<Image*>(data);
        if (!loaded.Holds(wanted.begin)) return 0;
        wanted = loaded;
        return 1;
      },
      &image);
  return image;
}

}  // namespace ascops::checker
