# Comparisons, and files for other tools.
gclife_SOURCES += cli/command_check.c cli/command_diff.c cli/command_export.c
