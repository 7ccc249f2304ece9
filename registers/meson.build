register_data = files('model.py', 'chips.json', 'a5xx.json', 'a6xx.json', 'a7xx.json', 'a8xx.json')

lib_sources += files('lookup.c')
lib_sources += custom_target('tables', input: 'gen_tables.py', output: 'tables.c',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files: [register_data, files('tables.h')])
