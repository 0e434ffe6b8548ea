project('project', 'c', default_options: ['warning_level=3', 'werror=true'])
gc = dependency('bdw-gc')
compiler = meson.get_compiler('c')
configure_file(output: 'config.h', configuration: {
  'HAS_MEMALIGN': compiler.has_function('GC_memalign', dependencies: gc),
  'HAS_ABSENT': compiler.has_function('GC_absent', dependencies: gc),
  'HAS_FLAG': compiler.has_argument('-fno-such-flag'),
  'LABEL_BYTES': compiler.sizeof('long') + 5,
})
record = static_library('record', 'record.c', dependencies: gc)
label = shared_library('label', 'label.c', dependencies: gc)
program = executable('program', 'main.c', link_with: [record, label], dependencies: gc)
test('passes', program)
test('fails', program, args: 'argument', should_fail: true)
