# Snapshots of the heap, from the runtime to gclife why.
include_HEADERS += clib/gclife-heap.h
libgclife_la_SOURCES += \
	clib/heap/blocks.c clib/heap/blocks.h clib/heap/capture.c clib/heap/capture.h \
	clib/heap/heap_wire.h clib/heap/idle.c clib/heap/idle.h clib/heap/ranges.c \
	clib/heap/ranges.h clib/heap/scan.c clib/heap/scan.h clib/heap/snapshot.c \
	clib/heap/snapshot.h clib/heap/spool.c clib/heap/spool.h
libbackend_a_SOURCES += common/shape_table.h compiler_backend/c_outline.c \
	compiler_backend/c_outline.h compiler_backend/shape_writer.c compiler_backend/shape_writer.h
libanalysis_a_SOURCES += \
	analysis/heap/answer.c analysis/heap/answer.h analysis/heap/debug_shapes.c \
	analysis/heap/debug_shapes.h analysis/heap/dominators.c analysis/heap/dominators.h \
	analysis/heap/heap_graph.c analysis/heap/heap_graph.h analysis/heap/retain.c \
	analysis/heap/retain.h analysis/heap/shape_tables.c analysis/heap/shape_tables.h \
	analysis/heap/shapes.c analysis/heap/shapes.h analysis/heap/snapshots.c \
	analysis/heap/snapshots.h analysis/heap/sources.c analysis/heap/sources.h \
	analysis/heap/steps.c analysis/heap/steps.h analysis/heap/walk.c analysis/heap/walk.h \
	analysis/heap/why.c analysis/heap/why.h analysis/heap/why_json.c \
	analysis/heap/why_text.c
gclife_SOURCES += cli/command_why.c
dist_man_MANS += man/gclife-why.1
unit_tests_SOURCES += tests/unit/dominators_test.c
dist_doc_DATA += docs/find-a-leak.md docs/page.png
