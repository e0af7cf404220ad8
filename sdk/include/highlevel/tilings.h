// The structs that host code fills in and kernels pass on, with the fields that their pages list.
//
// The calls here read only the shapes in them. The other fields say how the vendor's library cuts
// its work, and have no effect.
#pragma once

#include <stdint.h>

// clang-format off
#define ASCOPS_FIELDS_SoftMaxTiling(U, F, I, H) \
  U(srcM) U(srcK) U(srcSize) U(outMaxM) U(outMaxK) U(outMaxSize) U(splitM) U(splitK) \
  U(splitSize) U(reduceM) U(reduceK) U(reduceSize) U(rangeM) U(tailM) U(tailSplitSize) \
  U(tailReduceSize)
#define ASCOPS_FIELDS_LayerNormTiling(U, F, I, H) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) \
  U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
  U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) \
  U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) U(inputTailPos) \
  U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) U(bsCurLength) \
  F(lastDimValueBack)
#define ASCOPS_FIELDS_LayerNormSeparateTiling(U, F, I, H) \
  U(aLength) U(rLength) U(halfAddRepeatTimes) U(rHeadLength) F(k2Rec) F(k2RRec) U(inputXSize) \
  U(meanVarSize) U(numberOfTmpBuf) U(varianceTmpTensorPos) U(varianceTmpTensorSize) \
  U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) \
  U(loopRound) U(inputRoundSize) U(inputTailSize) U(inputTailPos) U(meanVarRoundSize) \
  U(meanVarTailSize) U(meanVarTailPos) U(arCurLength) U(aCurLength) F(rValueBack)
#define ASCOPS_FIELDS_LayerNormGradTiling(U, F, I, H) \
  U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) U(oneCalSize) \
  U(nohCalSize) U(loopNum) U(tailSize) U(nohTailSize) U(tmpTensorBSHPos) U(tmpTensorBSHSize) \
  U(pdVarTensorPos) U(pdVarTensorSize) U(pdMeanTensorPos) U(pdMeanTensorSize) U(x1TensorPos) \
  U(x1TensorSize) U(x2TensorPos) U(x2TensorSize) U(x3TensorPos) U(x3TensorSize) U(tmpTensorPos) \
  U(tmpTensorSize) U(tmpTensor1Pos) U(tmpTensor1Size) U(tmpTensor2Pos) U(tmpTensor2Size) \
  U(lastDimValueBack) U(lastDimValueBackMulTwo)
#define ASCOPS_FIELDS_LayerNormGradBetaTiling(U, F, I, H) \
  U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) U(bshLength) \
  U(bsLength) U(oneCalSize) U(numberOfTmpBuf) U(loopRound) U(inputTailSize) U(inputTailPos) \
  U(bsTailSize) U(bshCurLength) U(bsCurLength) U(gammaTempTensorPos) U(betaTempTensorPos) \
  U(inputDyTmpTensorPos) U(resForGammaTmpTensorPos) U(reserved)
#define ASCOPS_FIELDS_RmsNormTiling(U, F, I, H) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) F(reciprocalOfHLength) U(mainBshLength) \
  U(mainBsLength) U(mainBsLengthAlign) U(loopRound) U(inputTailPos) U(tailBshLength) \
  U(tailBsLength)
#define ASCOPS_FIELDS_DeepNormTiling(U, F, I, H) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) \
  U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
  U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) \
  U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) U(inputTailPos) \
  U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) U(bsCurLength) \
  F(lastDimValueBack)
#define ASCOPS_FIELDS_TopkTiling(U, F, I, H) \
  I(tmpLocalSize) I(allDataSize) I(innerDataSize) U(sortRepeat) I(mrgSortRepeat) \
  I(kAlignFourBytes) I(kAlignTwoBytes) I(maskOffset) I(maskVreducev2FourBytes) \
  I(maskVreducev2TwoBytes) I(mrgSortSrc1offset) I(mrgSortSrc2offset) I(mrgSortSrc3offset) \
  I(mrgSortTwoQueueSrc1Offset) I(mrgFourQueueTailPara1) I(mrgFourQueueTailPara2) \
  I(srcIndexOffset) U(copyUbToUbBlockCount) I(topkMrgSrc1MaskSizeOffset) \
  I(topkNSmallSrcIndexOffset) U(vreduceValMask0) U(vreduceValMask1) U(vreduceIdxMask0) \
  U(vreduceIdxMask1) H(vreducehalfValMask0) H(vreducehalfValMask1) H(vreducehalfValMask2) \
  H(vreducehalfValMask3) H(vreducehalfValMask4) H(vreducehalfValMask5) H(vreducehalfValMask6) \
  H(vreducehalfValMask7)
// No page lists the fields of these.
#define ASCOPS_FIELDS_LogSoftMaxTiling ASCOPS_FIELDS_SoftMaxTiling
#define ASCOPS_FIELDS_PadTiling(U, F, I, H) \
  U(srcHeight) U(srcWidth) U(srcOriWidth)
#define ASCOPS_FIELDS_UnPadTiling(U, F, I, H) \
  U(srcHeight) U(srcWidth)

#define ASCOPS_TILINGS(X) \
  X(SoftMaxTiling) X(LogSoftMaxTiling) X(LayerNormTiling) X(LayerNormSeparateTiling) \
  X(LayerNormGradTiling) X(LayerNormGradBetaTiling) X(RmsNormTiling) X(DeepNormTiling) \
  X(TopkTiling) X(PadTiling) X(UnPadTiling)
// clang-format on

namespace AscendC::tiling {

// Aligned as a struct that host code declares by macros is.
#define ASCOPS_U(name) uint32_t name = 0;
#define ASCOPS_F(name) float name = 0;
#define ASCOPS_I(name) int32_t name = 0;
#define ASCOPS_H(name) uint16_t name = 0;
#define ASCOPS_TILING(Name)                                      \
  struct alignas(8) Name {                                       \
    ASCOPS_FIELDS_##Name(ASCOPS_U, ASCOPS_F, ASCOPS_I, ASCOPS_H) \
  };
ASCOPS_TILINGS(ASCOPS_TILING)
#undef ASCOPS_U
#undef ASCOPS_F
#undef ASCOPS_I
#undef ASCOPS_H
#undef ASCOPS_TILING

}  // namespace AscendC::tiling

namespace ascops::highlevel {

// All rows in one round.
constexpr AscendC::tiling::SoftMaxTiling SoftMaxTilingFor(uint32_t rows, uint32_t columns,
                                                          uint32_t statistic_bytes) {
  const uint32_t size = rows * columns, block = 32 / (statistic_bytes ? statistic_bytes : 4);
  return {rows, columns, size,  rows,         block, rows * block, rows, columns,
          size, rows,    block, rows * block, 1};
}

}  // namespace ascops::highlevel
