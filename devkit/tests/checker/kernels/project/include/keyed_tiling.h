#pragma once

struct KeyedTiling {
  int count;
};
