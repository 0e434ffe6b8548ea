# The runtime's side of calls: breakpoints, tracers, tags, messages, probes and `gclife ctl`.
include_HEADERS += clib/gclife-trace.h
SHARED_WITH_RUNTIME = common/control.c common/control.h common/pattern.c common/pattern.h \
	common/values.c common/values.h
libgclife_la_SOURCES += $(SHARED_WITH_RUNTIME) \
	clib/calls/api.c clib/calls/breakpoint.c clib/calls/breakpoint.h \
	clib/calls/call_provider.h clib/calls/calls.c clib/calls/calls.h clib/calls/debugger.c \
	clib/calls/debugger.h clib/calls/entry.c clib/calls/frames.c clib/calls/frames.h \
	clib/calls/function.c clib/calls/function.h clib/calls/instrumented.c \
	clib/calls/messages.c clib/calls/probes.c clib/calls/server.c clib/calls/server.h \
	clib/calls/stream.c clib/calls/stream.h clib/calls/threads.c clib/calls/threads.h \
	clib/calls/totals.c clib/calls/totals.h clib/calls/tracee.c clib/calls/tracee.h \
	clib/calls/tracers.c clib/calls/tracers.h clib/calls/usdt.c clib/calls/usdt.h \
	clib/calls/writer.c clib/calls/writer.h
libgclife_la_CFLAGS += -I$(srcdir)/clib -I$(srcdir)/common
lttng_provider_la_SOURCES += clib/lttng/call_events.h clib/lttng/calls.c clib/lttng/calls.h
lttng_provider_la_CFLAGS += -I$(srcdir)/common
