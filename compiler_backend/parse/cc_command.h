/* A command line for gcc or clang, taken apart as far as the driver needs. */
#ifndef GCLIFE_CC_COMMAND_H
#define GCLIFE_CC_COMMAND_H

#include "cc_options.h"

#include <glib.h>
#include <stdbool.h>

struct cc_word {
	char *text;
	enum cc_role role;    /* an option's separate value has the option's, ... */
	const char *option;   /* ... and its name in the table */
	const char *value;    /* within the text of an option's last word */
	const char *chosen;   /* for a file: the -x in force */
	const char *language; /* for a file that is compiled: that, or what its name implies */
};

struct cc_command {
	GArray *words; /* with response files read in */
	bool had_response_file;
};

void cc_command_read(struct cc_command *command, char *const *arguments);
void cc_command_clear(struct cc_command *command);
/* These two give null if there is none. */
const struct cc_word *cc_command_last(const struct cc_command *command, enum cc_role role);
/* The rest of the last word that starts so. */
const char *cc_command_value(const struct cc_command *command, const char *start);
/* Without -o, that of a link. */
const char *cc_command_output(const struct cc_command *command);
bool cc_word_is_standard_input(const struct cc_word *word);

/* The text of a response file that holds these arguments. */
char *cc_response_text(char *const *arguments);

#define FOR_EACH_WORD(item, command)                                                               \
	for (struct cc_word *item = (void *)(command)->words->data,                                \
	                    *item##_end = item + (command)->words->len;                            \
	     item < item##_end; item++)

#endif
