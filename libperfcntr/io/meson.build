io_sources = files('formats.c', 'open.c', 'threads.c')
io_sources += files('compare/diff.c', 'compare/gate.c', 'compare/names.c', 'compare/side.c',
  'compare/write.c')
io_sources += files('compare/budget.c', 'write/digest.c')
io_sources += files('definitions/check.c', 'definitions/load.c')
io_sources += files('read/cells.c', 'read/csv.c', 'read/csv_own.c', 'read/csv_plain.c',
  'read/csv_series.c', 'read/csv_snapshot.c', 'read/dispatches.c', 'read/float.cpp', 'read/gem5.c',
  'read/gem5_metrics.c', 'read/input.c', 'read/json.c', 'read/layout.c', 'read/likwid.c',
  'read/likwid_lines.c', 'read/likwid_results.c', 'read/likwid_timeline.c', 'read/name_cache.c',
  'read/number.c', 'read/object.c', 'read/ovr.c', 'read/own.c', 'read/passes.c', 'read/perf.c',
  'read/perf_json.c', 'read/perf_lines.c', 'read/qualcomm.c', 'read/reader.c', 'read/rocm.c',
  'read/rocm_device.c', 'read/rocm_files.c', 'read/rocm_repeat.c', 'read/rocm_tables.c',
  'read/rocm_wide.c', 'read/scratch.c', 'read/spool.c', 'read/summary_rows.c', 'read/table.c',
  'read/unread.c', 'read/read_ahead.c')
io_sources += files('write/bar.c', 'write/batches.c',
  'write/buffer.c', 'write/csv.c', 'write/details.c',
  'write/grid.c', 'write/html.c', 'write/json.c', 'write/layout.c', 'write/listing.c',
  'write/number.c', 'write/output.c', 'write/packets.c', 'write/perfetto.c', 'write/protobuf.c',
  'write/shortest.cpp', 'write/statistics.c', 'write/summary.c', 'write/table.c', 'write/text.c',
  'write/writer.c')
io_sources += files('report/findings.c', 'report/gaps.c', 'report/page.c', 'report/points.c',
  'report/report.c', 'report/scopes.c', 'report/subtotals.c')
# The scripts are joined in this order.
io_sources += custom_target('page_text.c', output: 'page_text.c',
  input: ['report/page/embed.py', 'report/page/page.html', 'report/page/page.css',
    'report/page/data.js', 'report/page/text.js', 'report/page/totals.js', 'report/page/draw.js',
    'report/page/view.js', 'report/page/cursor.js', 'report/page/input.js',
    'report/page/table.js', 'report/page/metrics.js', 'report/page/sections.js',
    'report/page/findings.js', 'report/page/main.js'],
  command: [python, '@INPUT@', '@OUTPUT@'])

gem5_text = fs.read('read/gem5.xml').replace('"', '\\"').replace('\n', '\\n')
configure_file(output: 'gem5-definitions.h',
  configuration: {'GEM5_DEFINITIONS': '"' + gem5_text + '"'})
install_data('read/gem5.xml', install_dir: get_option('datadir') / 'perfcntr')

rocm_counts = []
foreach line : fs.read('read/rocm-counts.txt').split('\n')
  rocm_counts += line.startswith('#') ? [] : line.split()
endforeach
configure_file(output: 'rocm-counts.h',
  configuration: {'ROCM_COUNTS': '"' + '", "'.join(rocm_counts) + '"'})

qualcomm_names = []
foreach line : fs.read('read/qualcomm-names.txt').split('\n')
  if line != '' and not line.startswith('#')
    cells = line.split('|')
    qualcomm_names += '{ "@0@", "@1@", QUANTITY_@2@ }'.format(cells[0].strip(), cells[1].strip(),
      cells[2].strip().to_upper())
  endif
endforeach
configure_file(output: 'qualcomm-names.h',
  configuration: {'QUALCOMM_NAMES': ', '.join(qualcomm_names)})

meson.get_compiler('cpp').has_header('fast_float/fast_float.h', required: true)
io_deps = [libm, cc.find_library('csv', has_headers: 'csv.h'), dependency('iconv'),
  dependency('jansson'), dependency('libutf8proc'), dependency('threads')]

# Before 3.32 a statement had at most 999 parameters, and an insert needs one for each counter.
sqlite = dependency('sqlite3', version: '>= 3.32', required: get_option('sqlite'))
if sqlite.found()
  io_sources += files('record/database.c', 'record/playback.c', 'record/recorder.c',
    'record/schema.c', 'record/store.c', 'record/wal.c', 'read/rocpd.c')
else
  io_sources += files('record/absent.c', 'read/rocpd_absent.c')
endif
yaml = dependency('yaml-0.1', required: get_option('yaml'))
if yaml.found()
  io_sources += files('definitions/yaml.c')
endif
io_deps += [sqlite, yaml]

# Its own names have no prefix, so only the shared library, which hides them, is installed.
io_static = static_library('perfcntr-io', io_sources, pic: true,
  c_args: '-DHAVE_YAML=@0@'.format(yaml.found().to_int()),
  include_directories: [lib_include, private_include],
  dependencies: io_deps,
  gnu_symbol_visibility: 'hidden')
libperfcntr_io = shared_library('perfcntr-io',
  objects: io_static.extract_all_objects(recursive: false),
  link_with: libperfcntr.get_shared_lib(),
  dependencies: io_deps,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libperfcntr-io.map',
  link_depends: 'libperfcntr-io.map',
  version: meson.project_version(),
  install: true)

install_headers('../include/perfcntr-io.h')
import('pkgconfig').generate(name: 'perfcntr-io', libraries: ['-L${libdir}', '-lperfcntr-io'],
  requires: 'perfcntr', description: 'Recordings, readers and writers for libperfcntr')

perfcntr_io_dep = declare_dependency(link_with: libperfcntr_io, dependencies: perfcntr_dep)
meson.override_dependency('perfcntr-io', perfcntr_io_dep)
perfcntr_io_static_dep = declare_dependency(link_with: io_static,
  dependencies: [perfcntr_static_dep, io_deps])
perfcntr_io_private_dep = declare_dependency(dependencies: perfcntr_io_static_dep,
  include_directories: [private_include, include_directories('.')])
