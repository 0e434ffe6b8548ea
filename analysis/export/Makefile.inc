# Comparisons, and files for other tools.
gclife_SOURCES += cli/command_check.c cli/command_diff.c cli/command_export.c
libanalysis_a_SOURCES += \
	analysis/export/diff.c analysis/export/diff.h analysis/export/gate.c analysis/export/gate.h \
	analysis/export/measure.c analysis/export/measure.h analysis/export/pairs.c \
	analysis/export/pairs.h
dist_man_MANS += man/gclife-check.1 man/gclife-diff.1
unit_tests_SOURCES += tests/unit/findings_test.c
