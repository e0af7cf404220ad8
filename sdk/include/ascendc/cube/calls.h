// The cube's calls. docs/cube.md is their manual.
//
// Calls: LoadData
// Names: Mmad\w* Fixpipe\w* (Nd2Nz|Dn2Nz|Nz2Nd|Nz2Dn)Params\w* InitConstValue\w* QuantMode_t
// Names: LoadData([23][Dd]|Repeat|With)\w+ SetLoadData\w+ SetFmatrix SetFix[Pp]ipe\w+ CO2Layout
// Names: (Set)?HF32(Trans)?Mode SetMM(Row|Column)Major DataCopyCO12DstParams DataCopyL1ToUB
#pragma once

#include "ascendc/cube/copies.h"
#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/loads.h"
#include "ascendc/cube/mmad.h"
