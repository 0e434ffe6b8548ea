# From the events of calls to `gclife calls`.
libanalysis_a_SOURCES += $(SHARED_WITH_RUNTIME) \
	analysis/calls/call_audit.c analysis/calls/call_audit.h analysis/calls/call_events.c \
	analysis/calls/call_events.h analysis/calls/call_json.c analysis/calls/call_log.c \
	analysis/calls/call_log.h analysis/calls/call_stack.c analysis/calls/call_stack.h \
	analysis/calls/call_table.c analysis/calls/call_table.h analysis/calls/call_text.c \
	analysis/calls/calls.c analysis/calls/calls.h analysis/calls/functions.c \
	analysis/calls/functions.h analysis/calls/profile_events.c analysis/calls/unpack_calls.c \
	analysis/calls/unpack_calls.h
gclife_SOURCES += cli/command_calls.c cli/command_ctl.c cli/control_client.c cli/control_client.h \
	cli/control_views.c cli/control_views.h cli/record_patterns.c cli/record_patterns.h
dist_man_MANS += man/gclife-calls.1 man/gclife-ctl.1 man/gclife-trace.3
dist_doc_DATA += docs/calls.md
dist_examples_DATA += misc/examples/queue.c
nimdir = $(pkgdatadir)/nim
dist_nim_DATA = misc/nim/gclife.nim
