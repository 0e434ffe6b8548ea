# Snapshots of the heap, from the runtime to gclife why.
libanalysis_a_SOURCES += analysis/heap/heap_events.c
gclife_SOURCES += cli/command_why.c
