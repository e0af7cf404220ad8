#include "sites.h"

#include <link.h>

namespace ascops::checker {

Image ImageAround(const void* address) {
  Image image{uintptr_t(address), 0};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        Image loaded{info->dlpi_addr, 0};
        for (int i = 0; i < info->dlpi_phnum; ++i) {
          const auto& segment = info->dlpi_phdr[i];
          if (segment.p_type == PT_LOAD) loaded.bytes = segment.p_vaddr + segment.p_memsz;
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
