# From a trace to a report. Of the runtime it knows only wire.h.
ANALYSIS_CFLAGS = -I$(srcdir)/analysis -I$(srcdir)/common -idirafter $(srcdir)/clib \
	$(GLIB_CFLAGS) $(BABELTRACE2_CFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS) $(ZLIB_CFLAGS)
ANALYSIS_LIBS = libanalysis.a $(GLIB_LIBS) $(BABELTRACE2_LIBS) $(JANSSON_LIBS) $(DW_LIBS) \
	$(ZLIB_LIBS) -lstdc++ -lm

noinst_LIBRARIES += libanalysis.a
libanalysis_a_SOURCES = \
	analysis/audit.c analysis/audit.h analysis/chart.c analysis/chart.h analysis/events.c \
	analysis/events.h analysis/executable.c analysis/executable.h analysis/graph.c \
	analysis/graph.h analysis/messages.c analysis/messages.h analysis/model.c \
	analysis/model.h analysis/nit_events.c analysis/population.c analysis/population.h \
	analysis/reader.c analysis/reader.h analysis/report.c analysis/report.h analysis/rows.c \
	analysis/rows.h analysis/symbols.c analysis/symbols.h analysis/tally.c analysis/tally.h \
	analysis/text.c analysis/text.h analysis/timeline.c analysis/timeline.h \
	analysis/traces.c analysis/traces.h analysis/unpack.c analysis/unpack.h \
	analysis/view_json.c analysis/view_text.c
libanalysis_a_SOURCES += analysis/findings.c analysis/findings.h analysis/growth.c \
	analysis/growth.h analysis/trend.c analysis/trend.h analysis/view_json.h
libanalysis_a_CFLAGS = $(AM_CFLAGS) $(ANALYSIS_CFLAGS)
libanalysis_a_SOURCES += analysis/counts.c analysis/counts.h analysis/salvage.c analysis/salvage.h analysis/seal.c analysis/seal.h \
	analysis/fuse.c analysis/fuse.h analysis/metadata.c analysis/metadata.h \
	analysis/watch.c analysis/watch.h
