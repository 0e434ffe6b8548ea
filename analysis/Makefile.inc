# From a trace to a report. Of the runtime it knows only the wire formats.
ANALYSIS_CFLAGS = \
	-I$(srcdir)/analysis -I$(srcdir)/common -I$(srcdir)/clib/include \
	$(GLIB_CFLAGS) $(BABELTRACE2_CFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS) $(ZLIB_CFLAGS)
ANALYSIS_LIBS = libanalysis.a $(GLIB_LIBS) $(BABELTRACE2_LIBS) $(JANSSON_LIBS) $(DW_LIBS) \
	$(ZLIB_LIBS) -liberty -lm

noinst_LIBRARIES += libanalysis.a
libanalysis_a_SOURCES = \
	analysis/calls/call_audit.c \
	analysis/calls/call_events.c \
	analysis/calls/call_figures.c \
	analysis/calls/call_json.c \
	analysis/calls/call_log.c \
	analysis/calls/call_stack.c \
	analysis/calls/call_table.c \
	analysis/calls/call_text.c \
	analysis/calls/calls.c \
	analysis/calls/functions.c \
	analysis/calls/profile_events.c \
	analysis/calls/unpack_calls.c \
	analysis/compare/alignment.c \
	analysis/compare/baseline.c \
	analysis/compare/diff.c \
	analysis/compare/gate.c \
	analysis/compare/noise.c \
	analysis/compare/pairs.c \
	analysis/compare/snapshot_diff.c \
	analysis/compare/verdict.c \
	analysis/compare/wildcard.c \
	analysis/export/caveats.c \
	analysis/export/csv.c \
	analysis/export/export.c \
	analysis/export/folded.c \
	analysis/export/heapsnapshot.c \
	analysis/export/history.c \
	analysis/export/html.c \
	analysis/export/origins.c \
	analysis/export/page.c \
	analysis/export/page_chart.c \
	analysis/export/page_holders.c \
	analysis/export/page_rows.c \
	analysis/export/perfetto.c \
	analysis/export/pprof.c \
	analysis/export/profile.c \
	analysis/export/retention.c \
	analysis/export/spans.c \
	analysis/export/tag_shares.c \
	analysis/export/type_curves.c \
	analysis/findings/costly_sites.c \
	analysis/findings/course.c \
	analysis/findings/curve.c \
	analysis/findings/finder.c \
	analysis/findings/findings.c \
	analysis/findings/fleet.c \
	analysis/findings/fragmentation.c \
	analysis/findings/gains.c \
	analysis/findings/growers.c \
	analysis/findings/growth.c \
	analysis/findings/hidden_pointers.c \
	analysis/findings/leak_paths.c \
	analysis/findings/leaks.c \
	analysis/findings/marking.c \
	analysis/findings/pauses.c \
	analysis/findings/peaks.c \
	analysis/findings/repeats.c \
	analysis/findings/stakes.c \
	analysis/findings/unfinalized.c \
	analysis/heap/amounts.c \
	analysis/heap/answer.c \
	analysis/heap/choice.c \
	analysis/heap/debug_shapes.c \
	analysis/heap/depth_search.c \
	analysis/heap/dominators.c \
	analysis/heap/example_text.c \
	analysis/heap/examples.c \
	analysis/heap/generation.c \
	analysis/heap/heading.c \
	analysis/heap/heap_graph.c \
	analysis/heap/holder_changes.c \
	analysis/heap/holder_children.c \
	analysis/heap/holder_names.c \
	analysis/heap/holder_tree.c \
	analysis/heap/holders.c \
	analysis/heap/holders_json.c \
	analysis/heap/holders_text.c \
	analysis/heap/holdings.c \
	analysis/heap/labels.c \
	analysis/heap/landmarks.c \
	analysis/heap/large_array.c \
	analysis/heap/loops.c \
	analysis/heap/other_holders.c \
	analysis/heap/owners.c \
	analysis/heap/pair_counts.c \
	analysis/heap/reach.c \
	analysis/heap/retain.c \
	analysis/heap/root_names.c \
	analysis/heap/root_sets.c \
	analysis/heap/shape_tables.c \
	analysis/heap/shapes.c \
	analysis/heap/site_facts.c \
	analysis/heap/snapshots.c \
	analysis/heap/sources.c \
	analysis/heap/spare.c \
	analysis/heap/stack_words.c \
	analysis/heap/steps.c \
	analysis/heap/walk.c \
	analysis/heap/why.c \
	analysis/heap/why_json.c \
	analysis/heap/why_text.c \
	analysis/languages/c.c \
	analysis/languages/crystal.c \
	analysis/languages/cxx.c \
	analysis/languages/ecl.c \
	analysis/languages/guile.c \
	analysis/languages/languages.c \
	analysis/languages/nim.c \
	analysis/languages/nit.c \
	analysis/languages/nix.c \
	analysis/languages/stalin.c \
	analysis/languages/v.c \
	analysis/load/extensions.c \
	analysis/load/reader.c \
	analysis/model/cohorts.c \
	analysis/model/contents.c \
	analysis/model/finalizer_cycles.c \
	analysis/model/found.c \
	analysis/model/gauge.c \
	analysis/model/measure.c \
	analysis/model/model.c \
	analysis/model/peak.c \
	analysis/model/places.c \
	analysis/model/population.c \
	analysis/model/tally.c \
	analysis/model/timeline.c \
	analysis/model/trend.c \
	analysis/names/frames.c \
	analysis/names/home.c \
	analysis/names/homonyms.c \
	analysis/names/lookup.c \
	analysis/names/names.c \
	analysis/names/namings.c \
	analysis/names/selection.c \
	analysis/names/site_locations.c \
	analysis/names/site_types.c \
	analysis/names/units.c \
	analysis/reader/audit.c \
	analysis/reader/binding.c \
	analysis/reader/budget.c \
	analysis/reader/collector_events.c \
	analysis/reader/counts.c \
	analysis/reader/event_fields.c \
	analysis/reader/events.c \
	analysis/reader/fault_filter.c \
	analysis/reader/found_events.c \
	analysis/reader/graph.c \
	analysis/reader/graph_error.c \
	analysis/reader/messages.c \
	analysis/reader/metadata.c \
	analysis/reader/nit_events.c \
	analysis/reader/overrides.c \
	analysis/reader/object_events.c \
	analysis/reader/process_audit.c \
	analysis/reader/process_events.c \
	analysis/reader/salvage.c \
	analysis/reader/seal.c \
	analysis/reader/traces.c \
	analysis/reader/unpack.c \
	analysis/report/chart.c \
	analysis/report/glimpse.c \
	analysis/report/heap_parts.c \
	analysis/report/report.c \
	analysis/report/rows.c \
	analysis/report/survey.c \
	analysis/report/view_json.c \
	analysis/report/view_text.c \
	analysis/report/watch.c \
	analysis/symbols/closing_braces.c \
	analysis/symbols/debug_info.c \
	analysis/symbols/roles.c \
	analysis/symbols/symbol_table.c \
	analysis/symbols/symbols.c \
	analysis/text/demangle.c \
	analysis/text/fit.c \
	analysis/text/json.c \
	analysis/text/short_names.c \
	analysis/text/table.c \
	analysis/text/text.c \
	analysis/text/wrap.c \
	analysis/tune/replay.c \
	analysis/tune/tune.c \
	analysis/tune/tune_views.c \
	common/file_digest.c \
	common/wrapper_names.c \
	$(SHARED_WITH_RUNTIME)
libanalysis_a_CFLAGS = $(AM_CFLAGS) $(ANALYSIS_CFLAGS)

# The assembler builds these into page.c, out of the sight of the compiler's dependency files.
PAGE_FILES = $(wildcard $(srcdir)/analysis/export/page/*)
EXTRA_DIST += $(PAGE_FILES)
ANALYSIS_CFLAGS += -DPAGE_FOLDER='"$(srcdir)/analysis/export/page"' -DCHART_JS='"$(CHART_JS)"' \
	-DCHART_JS_LICENCE='"$(CHART_JS_LICENCE)"'
PAGE_OBJECT = analysis/export/libanalysis_a-page.$(OBJEXT)
$(PAGE_OBJECT): $(PAGE_FILES) $(CHART_JS) $(CHART_JS_LICENCE)

include analysis/plugin/Makefile.inc
