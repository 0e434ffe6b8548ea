/* Reads traces on behalf of a subcommand. */
#ifndef GCLIFE_READ_TRACES_H
#define GCLIFE_READ_TRACES_H

#include "model/model.h"

/* The options of every command that reads traces. read_traces() applies them. */
#define SYMBOLS_OPTION                                                                             \
	{                                                                                          \
		"symbols", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_symbols_option,  \
		        "Look in DIR too for the program's files, by build id", "DIR"              \
	}
#define READER_OPTIONS                                                                             \
	{"process",                                                                                \
	 0,                                                                                        \
	 G_OPTION_FLAG_FILENAME,                                                                   \
	 G_OPTION_ARG_CALLBACK,                                                                    \
	 take_process_option,                                                                      \
	 "Read only the processes with this name or id",                                           \
	 "PATTERN"},                                                                               \
	        SYMBOLS_OPTION

gboolean take_symbols_option(const char *option, const char *folder, void *data, GError **error);
gboolean take_process_option(const char *option, const char *pattern, void *data, GError **error);
/* Has downloads from debuginfod servers shown on standard error. read_traces() does this itself. */
void show_downloads(void);

/*
 * Works as reader_read() does, but merges twins unless the interests include stacks. It also shows
 * a progress bar on a terminal, and exits with a message if a damaged trace crashes babeltrace2.
 */
struct model *read_traces(char *const *folders, const struct interests *interests, GError **error);

#endif
