cli_sources += files('bar.c', 'batch.c', 'buffer.c', 'csv.c', 'grid.c', 'json.c', 'layout.c',
  'listing.c', 'number.c', 'output.c', 'shortest.cpp', 'sink.c', 'table.c', 'text.c')
