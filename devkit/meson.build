project('ascops-devkit', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_devkit'
subdir('sdk')
subdir('src/ascops_devkit/checker')

# The checker and the npu back end compile against it, and the scaffold copies it.
install_subdir('sdk', install_dir: py.get_install_dir() / package, exclude_files: 'OWNERS', follow_symlinks: true)
