npu_op_kernel_options(kernels ALL OPTIONS --cce-auto-sync=off -DORDERED=0)
npu_op_kernel_options(kernels Affine COMPUTE_UNIT Ascend910B OPTIONS -DORDERED=1)
npu_op_kernel_sources(kernels OP_TYPE Affine KERNEL_DIR maths KERNEL_FILE affine_kernel.cpp)
