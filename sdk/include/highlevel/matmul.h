// The Matmul object. docs/matmul.md is its manual.
//
// Names: Matmul(Type|Impl|Config|ConfigMode|ApiStaticTiling|ShapeParams|CallBackFunc) GetMmDstType
// Names: Get(Normal|MDL|SpecialMDL|IBShareNorm|Basic|MM)Config CFG_(NORM|MDL) CubeFormat LayoutMode
#pragma once

#include "highlevel/matmul/object.h"

#define ASCOPS_MATMUL
