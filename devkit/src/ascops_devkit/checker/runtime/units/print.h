// What a kernel prints.
#pragma once

#include "units/unit.h"

namespace ascops::checker {

class Printer final : public PrintModel, Unit {
 public:
  using Unit::Unit;

  void Print(const char* format, const Operand* arguments) override;
  void Abort(const char* what, const char* format, const Operand* arguments) override;
  void Dump(const Operand& local, const GlobalView* global, uint32_t label, int64_t count) override;
};

}  // namespace ascops::checker
