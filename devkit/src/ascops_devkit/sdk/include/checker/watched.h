// Lets the checker see `*p = f()` where f returns one of our small structs.
#pragma once

// g++ reports no store that a call's result makes directly. This assignment takes such results, and
// being a template, it leaves the struct trivially copyable.
#if defined(ASCOPS_CHECKED) && !defined(__clang__)
#define ASCOPS_WATCH_RESULTS(Struct)             \
  Struct& operator=(const Struct&) = default;    \
  template <int = 0>                             \
  constexpr Struct& operator=(Struct&& result) { \
    return *this = result;                       \
  }
#else
#define ASCOPS_WATCH_RESULTS(Struct)
#endif
