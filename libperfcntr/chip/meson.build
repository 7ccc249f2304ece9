bus_text = fs.read('../../registers/metrics/kgsl.xml').replace('"', '\\"').replace('\n', '\\n')
configure_file(output: 'bus-definitions.h',
  configuration: {'BUS_DEFINITIONS': '"' + bus_text + '"'})

lib_sources += files('builtins.c', 'bus.c', 'chip.c', 'unknown.c')
