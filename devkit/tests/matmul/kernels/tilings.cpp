// Reads a request from each line, and prints the tiling that it is given, if any.
#include <iostream>

#include "tiling/tiling_api.h"

using namespace matmul_tiling;

int main() {
  int arch, type, m, n, k, cores, bias, splits_k, base_m, base_n, l1;
  while (std::cin >> arch >> type >> m >> n >> k >> cores >> bias >> splits_k >> base_m >> base_n >>
         l1) {
    ascops::host::chip.arch = arch;
    MultiCoreMatmulTiling chooser(*platform_ascendc::PlatformAscendCManager::GetInstance());
    const DataType of_size[] = {
        {}, DataType::DT_INT8, DataType::DT_FLOAT16, {}, DataType::DT_FLOAT};
    chooser.SetAType(TPosition::GM, CubeFormat::ND, of_size[type]);
    chooser.SetBType(TPosition::GM, CubeFormat::ND, of_size[type]);
    chooser.SetOrgShape(m, n, k);
    chooser.SetDim(cores);
    chooser.EnableBias(bias);
    chooser.EnableMultiCoreSplitK(splits_k);
    chooser.SetFixSplit(base_m, base_n);
    chooser.SetBufferSpace(l1);
    optiling::TCubeTiling tiling;
    int32_t fields[sizeof tiling / 4];
    if (chooser.GetTiling(tiling) == 0) {
      tiling.SaveToBuffer(fields, sizeof fields);
      for (const int32_t field : fields) std::cout << field << ' ';
    }
    std::cout << '\n';
  }
}
