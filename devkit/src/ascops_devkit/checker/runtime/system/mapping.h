// Memory from the system, with address space around it that nothing else can get.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace ascops::checker {

class Mapping {
 public:
  // A multiple of every page size.
  static constexpr uint64_t kPage = 1 << 16;

  // The data starts at `address`, if that is given.
  Mapping(uint64_t bytes, uint64_t margin, uintptr_t address = 0)
      : bytes_((bytes / kPage + 1) * kPage), margin_(margin) {
    void* const wanted = address ? reinterpret_cast<void*>(address - margin) : nullptr;
    void* all = mmap(wanted, bytes_ + 2 * margin_, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED) throw std::bad_alloc();
    data_ = static_cast<uint8_t*>(all) + margin_;
    if ((wanted && all != wanted) || mprotect(data_, bytes_, PROT_READ | PROT_WRITE) != 0) {
      munmap(all, bytes_ + 2 * margin_);
      throw std::bad_alloc();
    }
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(data_ - margin_, bytes_ + 2 * margin_); }

  uint8_t* data() const { return data_; }
  uint64_t bytes() const { return bytes_; }
  uint64_t margin() const { return margin_; }

  // Whether the address is in it or in its margins.
  bool Near(const void* address) const {
    return uintptr_t(address) - uintptr_t(data_ - margin_) < bytes_ + 2 * margin_;
  }

 private:
  uint8_t* data_;
  uint64_t bytes_;
  uint64_t margin_;
};

}  // namespace ascops::checker
