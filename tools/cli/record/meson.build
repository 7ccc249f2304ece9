sqlite = dependency('sqlite3', version: '>= 3.31', required: get_option('sqlite'))
if sqlite.found()
  cli_sources += files('database.c', 'ordered.c', 'playback.c', 'recorder.c', 'schema.c')
  cli_deps += sqlite
else
  cli_sources += files('absent.c')
endif
