#pragma once

constexpr uint64_t kRankOfARow = 1;
