# The runtime. It may use libc, libgc and LTTng-UST, and nothing else.
include_HEADERS += clib/gclife.h
lib_LTLIBRARIES += libgclife.la
libgclife_la_SOURCES = \
	clib/allocate.c clib/call.c clib/call.h clib/census.c clib/census.h clib/collection.c \
	clib/collection.h clib/finalizer.c clib/finalizer.h clib/guard.c clib/guard.h clib/last_thread.c clib/last_thread.h \
	clib/ledger.c clib/ledger.h \
	clib/libgc.c clib/libgc.h clib/lock.c clib/lock.h clib/log.c clib/log.h clib/marks.c clib/marks.h \
	clib/memory.c clib/memory.h clib/module.c clib/module.h clib/output.c clib/output.h \
	clib/packer.c clib/packer.h clib/process.c clib/process.h clib/provider.h \
	clib/recording.c clib/recording.h clib/release.c clib/roots.c clib/roots.h clib/runtime.h clib/sampler.c \
	clib/sampler.h clib/site.c clib/site.h clib/stack.c clib/stack.h clib/start.c \
	clib/table.c clib/table.h clib/ticker.c clib/ticker.h clib/unwind_cache.c \
	clib/unwind_cache.h clib/wire.h
libgclife_la_SOURCES += \
	clib/descriptors.c clib/descriptors.h clib/environment.c clib/environment.h clib/exec.c \
	clib/fatal.c clib/fatal.h clib/interruption.c clib/interruption.h clib/libc.c clib/libc.h \
	clib/forking.c clib/forking.h clib/meter.h clib/rehearsal.c clib/rehearsal.h clib/signals.c clib/signals.h \
	clib/understudy.c clib/understudy.h
# -fno-plt: lazy binding would save every vector register on a stack that may be a fibre's.
# -fno-tree-slp-vectorize: one wide load of the note stalls behind the program's narrow store.
libgclife_la_CFLAGS = $(AM_CFLAGS) $(GC_CFLAGS) -fvisibility=hidden -fno-plt -fno-lto \
	-fno-tree-slp-vectorize
libgclife_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete -Wl,-z,now \
	-Wl,--version-script=$(srcdir)/clib/libgclife.map
# A private copy of the compiler's unwinder, which no libunwind in the program can displace.
libgclife_la_LIBADD = -lm -lgcc_eh
EXTRA_libgclife_la_DEPENDENCIES = clib/libgclife.map
EXTRA_DIST += clib/libgclife.map

pkglib_LTLIBRARIES = lttng-provider.la
lttng_provider_la_SOURCES = \
	clib/lttng/gclife_events.h clib/lttng/nit_events.h clib/lttng/provider.c
lttng_provider_la_SOURCES += \
	clib/lttng/consumer.c clib/lttng/consumer.h clib/lttng/held_descriptors.c clib/lttng/held_descriptors.h
lttng_provider_la_CFLAGS = $(AM_CFLAGS) -I$(srcdir)/clib $(UST_CFLAGS) -fvisibility=hidden
lttng_provider_la_LDFLAGS = -module -avoid-version
lttng_provider_la_LIBADD = $(UST_LIBS)
