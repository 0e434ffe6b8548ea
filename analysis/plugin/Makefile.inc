# The babeltrace2 plugin. It is linked without libtool, because babeltrace2 would load a .la file as
# a second copy, and because it takes in our static libraries.
plugindir = $(libdir)/babeltrace2/plugins
plugin_PROGRAMS = babeltrace-plugin-gclife.so
babeltrace_plugin_gclife_so_SOURCES = \
	analysis/plugin/backlog.c analysis/plugin/event_copy.c analysis/plugin/expand.c \
	analysis/plugin/input.c analysis/plugin/plain.c analysis/plugin/plugin.c \
	analysis/plugin/sink.c
babeltrace_plugin_gclife_so_CFLAGS = $(AM_CFLAGS) $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) -fPIC
babeltrace_plugin_gclife_so_LDADD = libanalysis.a libbackend.a $(ANALYSIS_LIBS)
babeltrace_plugin_gclife_so_DEPENDENCIES = libbackend.a libanalysis.a
babeltrace_plugin_gclife_so_LINK = $(CC) -shared -Wl,--exclude-libs,ALL $(CFLAGS) $(LDFLAGS) -o $@

PLUGIN_PART_CFLAGS = -fPIC -fno-semantic-interposition
libanalysis_a_CFLAGS += $(PLUGIN_PART_CFLAGS)
libbackend_a_CFLAGS += $(PLUGIN_PART_CFLAGS)
