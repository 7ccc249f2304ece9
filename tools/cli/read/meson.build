gem5_text = fs.read('gem5.xml').replace('"', '\\"').replace('\n', '\\n')
configure_file(output: 'gem5-definitions.h',
  configuration: {'GEM5_DEFINITIONS': '"' + gem5_text + '"'})
install_data('gem5.xml', install_dir: get_option('datadir') / 'perfcntr')

meson.get_compiler('cpp').has_header('fast_float/fast_float.h', required: true)
cli_deps += [
  cc.find_library('csv', has_headers: 'csv.h'),
  dependency('iconv'),
]
cli_sources += files('cells.c', 'csv.c', 'csv_own.c', 'csv_plain.c', 'float.cpp', 'gem5.c',
  'input.c', 'json.c', 'kinds.c', 'layout.c', 'likwid.c', 'likwid_lines.c', 'names.c', 'number.c',
  'open.c', 'reader.c', 'rocm.c', 'rocm_device.c', 'rocm_long.c', 'table.c')
