# Comparisons, and files for other tools.
gclife_SOURCES += cli/command_check.c cli/command_diff.c cli/command_export.c
libanalysis_a_SOURCES += \
	analysis/export/csv.c analysis/export/diff.c analysis/export/diff.h analysis/export/export.c \
	analysis/export/export.h analysis/export/folded.c analysis/export/gate.c \
	analysis/export/gate.h analysis/export/history.c analysis/export/history.h \
	analysis/export/html.c analysis/export/measure.c analysis/export/measure.h \
	analysis/export/origins.c analysis/export/origins.h analysis/export/page.c \
	analysis/export/page.h analysis/export/pairs.c analysis/export/pairs.h \
	analysis/export/perfetto.c analysis/export/pprof.c analysis/export/spans.c \
	analysis/export/spans.h analysis/export/retention.c analysis/export/retention.h
dist_man_MANS += man/gclife-check.1 man/gclife-diff.1 man/gclife-export.1
unit_tests_SOURCES += tests/unit/findings_test.c

# The assembler builds these into page.c, out of the sight of the compiler's dependency files.
PAGE_FILES = analysis/export/page/page.html analysis/export/page/page.css \
	analysis/export/page/charts.js analysis/export/page/data.js analysis/export/page/flames.js \
	analysis/export/page/main.js analysis/export/page/paths.js analysis/export/page/tables.js
EXTRA_DIST += $(PAGE_FILES)
ANALYSIS_CFLAGS += -DPAGE_FOLDER='"$(srcdir)/analysis/export/page"' -DCHART_JS='"$(CHART_JS)"' \
	-DCHART_JS_LICENCE='"$(CHART_JS_LICENCE)"'
PAGE_OBJECT = analysis/export/libanalysis_a-page.$(OBJEXT)
$(PAGE_OBJECT): $(PAGE_FILES) $(CHART_JS) $(CHART_JS_LICENCE)

include analysis/plugin/Makefile.inc
