register_data = files('model.py', 'chips.json', 'a5xx.json', 'a6xx.json', 'a7xx.json', 'a8xx.json')

lib_sources += files('lookup.c')
lib_sources += custom_target('tables', input: 'gen_tables.py', output: 'tables.c',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files: [register_data, files('tables.h')])

metric_data = files('definitions.py', 'presets.json', 'metrics/common.xml', 'metrics/a5xx.xml',
  'metrics/a6xx.xml', 'metrics/a7xx.xml', 'metrics/a8xx.xml', 'metrics/basis.json',
  'metrics/brackets.json', 'metrics/counters.json')
lib_sources += custom_target('builtins', input: 'gen_builtins.py', output: 'builtins.c',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files: [register_data, metric_data])
lib_sources += custom_target('limits', input: 'gen_limits.py', output: 'limits.c',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files: [register_data, metric_data, files('metrics/limits.json')])

install_subdir('metrics', install_dir: get_option('datadir') / 'perfcntr')
install_subdir('groups', install_dir: get_option('datadir') / 'perfcntr')
