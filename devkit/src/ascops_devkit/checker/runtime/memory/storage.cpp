// The spare storage for cores' memories.
#include "memory/places.h"

namespace ascops::checker {

namespace {

std::vector<std::unique_ptr<Storage>>& IdleStorage() {
  static auto* idle = new std::vector<std::unique_ptr<Storage>>;
  return *idle;
}

}  // namespace

Storage::Owned Storage::Take(int64_t bytes) {
  auto& idle = IdleStorage();
  const auto fits = [&](const auto& each) { return int64_t(each->origins.size()) >= bytes; };
  const auto found = std::find_if(idle.rbegin(), idle.rend(), fits);
  if (found == idle.rend()) {
    // The new one can stand in for a smaller, so their number does not grow with each size.
    if (!idle.empty()) idle.pop_back();
    return Owned(new Storage(bytes));
  }
  Owned storage(found->release());
  idle.erase(std::next(found).base());
  return storage;
}

void Storage::Recycle::operator()(Storage* storage) const {
  storage->shadow.Clear();
  IdleStorage().emplace_back(storage);
}

}  // namespace ascops::checker
