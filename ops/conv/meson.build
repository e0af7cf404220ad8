project('ascops-conv', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_conv'
float = '{float|half|bfloat16_t}'
# The atomic variant of the gradient is planned for chips alone, so it is not built for CPUs.
kernels = {
  'deformable_offsets': [f'deformable_offsets<@float@>'],
  'deformable_offsets_grad': [
    f'deformable_offsets_grad_{offsets|clear|owned_rows}<@float@>',
    'deformable_offsets_grad_round<{half|bfloat16_t}>',
  ],
}
subdir('sdk')
