# Before 3.32 a statement had at most 999 parameters, and an insert needs one for each counter.
sqlite = dependency('sqlite3', version: '>= 3.32', required: get_option('sqlite'))
if sqlite.found()
  cli_sources += files('database.c', 'playback.c', 'recorder.c', 'schema.c', 'store.c', 'wal.c')
  cli_deps += [sqlite, dependency('threads')]
else
  cli_sources += files('absent.c')
endif
