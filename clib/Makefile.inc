# The runtime. It may use libc, libgc and LTTng-UST, and nothing else.
include_HEADERS += clib/gclife.h clib/gclife-heap.h clib/gclife-import.h clib/gclife-trace.h
SHARED_WITH_RUNTIME = common/control.c common/pattern.c common/values.c

lib_LTLIBRARIES += libgclife.la
libgclife_la_SOURCES = \
	clib/births/allocate.c clib/births/call.c clib/births/log.c clib/births/sampler.c \
	clib/births/site.c clib/births/stack.c clib/births/ticker.c clib/births/unwind_cache.c \
	clib/deaths/census.c clib/deaths/collection.c clib/deaths/finalizer.c clib/deaths/guard.c \
	clib/deaths/marks.c clib/deaths/rehearsal.c clib/deaths/release.c clib/deaths/roots.c \
	clib/deaths/understudy.c \
	clib/ledger.c clib/libgc.c clib/lock.c clib/own_memory.c clib/module.c clib/note.c clib/output.c \
	clib/packer.c clib/recording.c clib/start.c clib/table.c \
	clib/process/descriptors.c clib/process/environment.c clib/process/exec.c \
	clib/process/fatal.c clib/process/forking.c clib/process/interruption.c \
	clib/process/last_thread.c clib/process/libc.c clib/process/process.c \
	clib/process/signals.c \
	clib/calls/api.c clib/calls/breakpoint.c clib/calls/calls.c clib/calls/debugger.c \
	clib/calls/entry.c clib/calls/frames.c clib/calls/function.c clib/calls/instrumented.c \
	clib/calls/messages.c clib/calls/probes.c clib/calls/server.c clib/calls/stream.c \
	clib/calls/threads.c clib/calls/totals.c clib/calls/tracee.c clib/calls/tracers.c \
	clib/calls/usdt.c clib/calls/writer.c \
	clib/heap/blocks.c clib/heap/capture.c clib/heap/idle.c clib/heap/ranges.c \
	clib/heap/scan.c clib/heap/snapshot.c clib/heap/spool.c \
	$(SHARED_WITH_RUNTIME)
RUNTIME_CFLAGS = $(AM_CFLAGS) -I$(srcdir)/clib -I$(srcdir)/common -fvisibility=hidden
# -fno-plt: lazy binding would save every vector register on a stack that may be a fibre's.
# -fno-tree-slp-vectorize: one wide load of the note stalls behind the program's narrow store.
libgclife_la_CFLAGS = $(RUNTIME_CFLAGS) $(GC_CFLAGS) -fno-plt -fno-lto -fno-tree-slp-vectorize
libgclife_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete -Wl,-z,now \
	-Wl,--version-script=$(srcdir)/clib/libgclife.map
# A private copy of the compiler's unwinder, which no libunwind in the program can displace.
libgclife_la_LIBADD = -lm -lgcc_eh
EXTRA_libgclife_la_DEPENDENCIES = clib/libgclife.map
EXTRA_DIST += clib/libgclife.map

pkglib_LTLIBRARIES = lttng-provider.la
lttng_provider_la_SOURCES = \
	clib/lttng/calls.c clib/lttng/consumer.c clib/lttng/held_descriptors.c \
	clib/lttng/provider.c \
	clib/lttng/turnstile.c
lttng_provider_la_CFLAGS = $(RUNTIME_CFLAGS) $(UST_CFLAGS)
lttng_provider_la_LDFLAGS = -module -avoid-version
lttng_provider_la_LIBADD = $(UST_LIBS)
