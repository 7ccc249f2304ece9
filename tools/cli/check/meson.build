cli_sources += files('check.c', 'definitions.c')

yaml = dependency('yaml-0.1', required: get_option('yaml'))
cli_args += '-DHAVE_YAML=@0@'.format(yaml.found().to_int())
if yaml.found()
  cli_sources += files('yaml.c')
  cli_deps += yaml
endif
