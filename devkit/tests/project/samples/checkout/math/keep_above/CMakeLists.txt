set(UNITS "ascend910b" "ascend950")  # A comment (with brackets).
set(FOLDERS "arch22" "arch35")
add_all_modules_sources(OPTYPE keep_above COMPUTE_UNIT ${UNITS} TILING_DIR ${FOLDERS})
add_kernel_sources(
    COMPUTE_UNITS ascend950
    AUTO_SYNC false
    OPTIONS "--cce-no-dcache-flush" "-DSTEP=1"
)
