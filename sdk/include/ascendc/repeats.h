// The strides of the repeat forms. All count 32-byte blocks, from start to start.
#pragma once

#include "model/narrow.h"

namespace AscendC {

struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(checker::Field<uint16_t> dst_block,
                              checker::Field<uint16_t> src_block,
                              checker::Field<uint8_t> dst_repeat,
                              checker::Field<uint8_t> src_repeat)
      : dstBlkStride(checker::Fit<uint16_t>("dstBlkStride", dst_block)),
        srcBlkStride(checker::Fit<uint16_t>("srcBlkStride", src_block)),
        dstRepStride(checker::Fit<uint8_t>("dstRepStride", dst_repeat)),
        srcRepStride(checker::Fit<uint8_t>("srcRepStride", src_repeat)) {}

  checker::Member<uint16_t> dstBlkStride = 1;
  checker::Member<uint16_t> srcBlkStride = 1;
  checker::Member<uint8_t> dstRepStride = 8;
  checker::Member<uint8_t> srcRepStride = 8;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(checker::Field<uint8_t> dst_block,
                               checker::Field<uint8_t> src0_block,
                               checker::Field<uint8_t> src1_block,
                               checker::Field<uint8_t> dst_repeat,
                               checker::Field<uint8_t> src0_repeat,
                               checker::Field<uint8_t> src1_repeat)
      : dstBlkStride(checker::Fit<uint8_t>("dstBlkStride", dst_block)),
        src0BlkStride(checker::Fit<uint8_t>("src0BlkStride", src0_block)),
        src1BlkStride(checker::Fit<uint8_t>("src1BlkStride", src1_block)),
        dstRepStride(checker::Fit<uint8_t>("dstRepStride", dst_repeat)),
        src0RepStride(checker::Fit<uint8_t>("src0RepStride", src0_repeat)),
        src1RepStride(checker::Fit<uint8_t>("src1RepStride", src1_repeat)) {}

  checker::Member<uint8_t> dstBlkStride = 1;
  checker::Member<uint8_t> src0BlkStride = 1;
  checker::Member<uint8_t> src1BlkStride = 1;
  checker::Member<uint8_t> dstRepStride = 8;
  checker::Member<uint8_t> src0RepStride = 8;
  checker::Member<uint8_t> src1RepStride = 8;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(checker::Field<uint16_t> dst_block,
                             checker::Field<uint16_t> dst_repeat)
      : dstBlkStride(checker::Fit<uint16_t>("dstBlkStride", dst_block)),
        dstRepStride(checker::Fit<uint16_t>("dstRepStride", dst_repeat)) {}

  checker::Member<uint16_t> dstBlkStride = 1;
  checker::Member<uint16_t> dstRepStride = 8;
};

using GatherRepeatParams = BrcbRepeatParams;

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  constexpr CopyRepeatParams(checker::Field<uint16_t> dst_block, checker::Field<uint16_t> src_block,
                             checker::Field<uint16_t> dst_repeat,
                             checker::Field<uint16_t> src_repeat)
      : dstStride(checker::Fit<uint16_t>("dstStride", dst_block)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_block)),
        dstRepeatSize(checker::Fit<uint16_t>("dstRepeatSize", dst_repeat)),
        srcRepeatSize(checker::Fit<uint16_t>("srcRepeatSize", src_repeat)) {}

  checker::Member<uint16_t> dstStride = 1;
  checker::Member<uint16_t> srcStride = 1;
  checker::Member<uint16_t> dstRepeatSize = 8;
  checker::Member<uint16_t> srcRepeatSize = 8;
};

struct GatherMaskParams {
  GatherMaskParams() = default;
  constexpr GatherMaskParams(checker::Field<uint8_t> src0_block, checker::Field<uint16_t> repeats,
                             checker::Field<uint16_t> src0_repeat,
                             checker::Field<uint8_t> src1_repeat)
      : src0BlockStride(checker::Fit<uint8_t>("src0BlockStride", src0_block)),
        repeatTimes(checker::Fit<uint16_t>("repeatTimes", repeats)),
        src0RepeatStride(checker::Fit<uint16_t>("src0RepeatStride", src0_repeat)),
        src1RepeatStride(checker::Fit<uint8_t>("src1RepeatStride", src1_repeat)) {}

  checker::Member<uint8_t> src0BlockStride = 1;
  checker::Member<uint16_t> repeatTimes = 0;
  checker::Member<uint16_t> src0RepeatStride = 8;
  checker::Member<uint8_t> src1RepeatStride = 8;
};

}  // namespace AscendC
