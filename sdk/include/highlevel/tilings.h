// The structs that host code fills in and kernels pass on, with the fields that their pages list.
//
// But for TCubeTiling, the calls here read only the shapes in them. The other fields say how the
// vendor's library cuts its work, and have no effect.
#pragma once

#include <stdint.h>

// U is a field of uint32_t, and T one of another type.
// clang-format off
#define ASCOPS_FIELDS_SoftMaxTiling(U, T) \
  U(srcM) U(srcK) U(srcSize) U(outMaxM) U(outMaxK) U(outMaxSize) U(splitM) U(splitK) \
  U(splitSize) U(reduceM) U(reduceK) U(reduceSize) U(rangeM) U(tailM) U(tailSplitSize) \
  U(tailReduceSize)
#define ASCOPS_FIELDS_LayerNormTiling(U, T) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) \
  U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
  U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) \
  U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) \
  U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) \
  U(bsCurLength) T(float, lastDimValueBack)
#define ASCOPS_FIELDS_LayerNormSeparateTiling(U, T) \
  U(aLength) U(rLength) U(halfAddRepeatTimes) U(rHeadLength) T(float, k2Rec) \
  T(float, k2RRec) U(inputXSize) U(meanVarSize) U(numberOfTmpBuf) U(varianceTmpTensorPos) \
  U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) \
  U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) \
  U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(arCurLength) \
  U(aCurLength) T(float, rValueBack)
#define ASCOPS_FIELDS_LayerNormGradTiling(U, T) \
  U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) U(oneCalSize) \
  U(nohCalSize) U(loopNum) U(tailSize) U(nohTailSize) U(tmpTensorBSHPos) \
  U(tmpTensorBSHSize) U(pdVarTensorPos) U(pdVarTensorSize) U(pdMeanTensorPos) \
  U(pdMeanTensorSize) U(x1TensorPos) U(x1TensorSize) U(x2TensorPos) U(x2TensorSize) \
  U(x3TensorPos) U(x3TensorSize) U(tmpTensorPos) U(tmpTensorSize) U(tmpTensor1Pos) \
  U(tmpTensor1Size) U(tmpTensor2Pos) U(tmpTensor2Size) U(lastDimValueBack) \
  U(lastDimValueBackMulTwo)
#define ASCOPS_FIELDS_LayerNormGradBetaTiling(U, T) \
  U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) U(bshLength) \
  U(bsLength) U(oneCalSize) U(numberOfTmpBuf) U(loopRound) U(inputTailSize) \
  U(inputTailPos) U(bsTailSize) U(bshCurLength) U(bsCurLength) U(gammaTempTensorPos) \
  U(betaTempTensorPos) U(inputDyTmpTensorPos) U(resForGammaTmpTensorPos) U(reserved)
#define ASCOPS_FIELDS_RmsNormTiling(U, T) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) T(float, reciprocalOfHLength) \
  U(mainBshLength) U(mainBsLength) U(mainBsLengthAlign) U(loopRound) U(inputTailPos) \
  U(tailBshLength) U(tailBsLength)
#define ASCOPS_FIELDS_DeepNormTiling(U, T) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) \
  U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
  U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) \
  U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) \
  U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) \
  U(bsCurLength) T(float, lastDimValueBack)
#define ASCOPS_FIELDS_BatchNormTiling(U, T) \
  U(originalBLength) U(meanVarSize) U(meanTmpTensorPos) U(varianceTmpTensorPos) \
  U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) \
  U(loopRound) U(inputTailSize) U(inputTailPos) U(meanVarTailSize) U(meanVarTailPos) \
  U(bshCurLength) U(shCurLength) T(float, firstDimValueBack) U(castHalfRepStride) \
  U(shCurLengthBlockNum) U(castHalfOutRepStride)
#define ASCOPS_FIELDS_GroupNormTiling(U, T) \
  U(n) U(c) U(hw) U(g) U(d) U(hwAlignSize) U(dhwAlignSize) U(inputXSize) U(meanVarSize) \
  U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
  U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) \
  U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) \
  U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) \
  U(bsCurLength) T(float, factor) T(bool, smallShape)
#define ASCOPS_FIELDS_TopkTiling(U, T) \
  T(int32_t, tmpLocalSize) T(int32_t, allDataSize) T(int32_t, innerDataSize) U(sortRepeat) \
  T(int32_t, mrgSortRepeat) T(int32_t, kAlignFourBytes) T(int32_t, kAlignTwoBytes) \
  T(int32_t, maskOffset) T(int32_t, maskVreducev2FourBytes) T(int32_t, maskVreducev2TwoBytes) \
  T(int32_t, mrgSortSrc1offset) T(int32_t, mrgSortSrc2offset) T(int32_t, mrgSortSrc3offset) \
  T(int32_t, mrgSortTwoQueueSrc1Offset) T(int32_t, mrgFourQueueTailPara1) \
  T(int32_t, mrgFourQueueTailPara2) T(int32_t, srcIndexOffset) U(copyUbToUbBlockCount) \
  T(int32_t, topkMrgSrc1MaskSizeOffset) T(int32_t, topkNSmallSrcIndexOffset) \
  U(vreduceValMask0) U(vreduceValMask1) U(vreduceIdxMask0) U(vreduceIdxMask1) \
  T(uint16_t, vreducehalfValMask0) T(uint16_t, vreducehalfValMask1) \
  T(uint16_t, vreducehalfValMask2) T(uint16_t, vreducehalfValMask3) \
  T(uint16_t, vreducehalfValMask4) T(uint16_t, vreducehalfValMask5) \
  T(uint16_t, vreducehalfValMask6) T(uint16_t, vreducehalfValMask7)
#define ASCOPS_FIELDS_TCubeTiling(U, T) \
  T(int32_t, usedCoreNum) T(int32_t, M) T(int32_t, N) T(int32_t, Ka) T(int32_t, Kb) \
  T(int32_t, singleCoreM) T(int32_t, singleCoreN) T(int32_t, singleCoreK) T(int32_t, baseM) \
  T(int32_t, baseN) T(int32_t, baseK) T(int32_t, depthA1) T(int32_t, depthB1) T(int32_t, stepM) \
  T(int32_t, stepN) T(int32_t, stepKa) T(int32_t, stepKb) T(int32_t, isBias) \
  T(int32_t, transLength) T(int32_t, iterateOrder) T(int32_t, dbL0A) T(int32_t, dbL0B) \
  T(int32_t, dbL0C) T(int32_t, shareMode) T(int32_t, shareL1Size) T(int32_t, shareL0CSize) \
  T(int32_t, shareUbSize) T(int32_t, batchM) T(int32_t, batchN) T(int32_t, singleBatchM) \
  T(int32_t, singleBatchN) T(int32_t, mxTypePara) T(int32_t, ALayoutInfoB) \
  T(int32_t, ALayoutInfoS) T(int32_t, ALayoutInfoN) T(int32_t, ALayoutInfoG) \
  T(int32_t, ALayoutInfoD) T(int32_t, BLayoutInfoB) T(int32_t, BLayoutInfoS) \
  T(int32_t, BLayoutInfoN) T(int32_t, BLayoutInfoG) T(int32_t, BLayoutInfoD) \
  T(int32_t, CLayoutInfoB) T(int32_t, CLayoutInfoS1) T(int32_t, CLayoutInfoN) \
  T(int32_t, CLayoutInfoG) T(int32_t, CLayoutInfoS2) T(int32_t, BatchNum)
// No page lists the fields of these.
#define ASCOPS_FIELDS_LogSoftMaxTiling ASCOPS_FIELDS_SoftMaxTiling
#define ASCOPS_FIELDS_PadTiling(U, T) \
  U(srcHeight) U(srcWidth) U(srcOriWidth)
#define ASCOPS_FIELDS_UnPadTiling(U, T) \
  U(srcHeight) U(srcWidth)

#define ASCOPS_TILINGS(X) \
  X(SoftMaxTiling) X(LogSoftMaxTiling) X(LayerNormTiling) X(LayerNormSeparateTiling) \
  X(LayerNormGradTiling) X(LayerNormGradBetaTiling) X(RmsNormTiling) X(DeepNormTiling) \
  X(BatchNormTiling) X(GroupNormTiling) X(TopkTiling) X(PadTiling) X(UnPadTiling) \
  X(TCubeTiling)
// clang-format on

namespace AscendC::tiling {

// Aligned as a struct that host code declares by macros is.
#define ASCOPS_U(name) uint32_t name = 0;
#define ASCOPS_T(Type, name) Type name = 0;
#define ASCOPS_TILING(Name)                  \
  struct alignas(8) Name {                   \
    ASCOPS_FIELDS_##Name(ASCOPS_U, ASCOPS_T) \
  };
ASCOPS_TILINGS(ASCOPS_TILING)
#undef ASCOPS_U
#undef ASCOPS_T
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
