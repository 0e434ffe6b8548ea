/* Parses a command line for gcc or clang, and gives each word a role. */
#ifndef GCLIFE_CC_COMMAND_H
#define GCLIFE_CC_COMMAND_H

#include "cc_options.h"

#include <glib.h>
#include <stdbool.h>

struct cc_word {
	char *text;
	enum cc_role role;    /* an option's separate value has the option's role */
	const char *option;   /* the option's name in cc_options */
	const char *value;    /* points into the option's last word */
	const char *chosen;   /* for a file: the last -x before it, or "none" */
	const char *language; /* for a file that is compiled: from -x, or else from its suffix */
};

struct cc_command {
	GArray *words; /* with the contents of each @file in its place */
	bool had_response_file;
};

void cc_command_read(struct cc_command *command, char *const *arguments);
void cc_command_clear(struct cc_command *command);
/* Returns the last word with that role, or null. */
const struct cc_word *cc_command_last(const struct cc_command *command, enum cc_role role);
/* Returns what follows `start` in the last word that begins with it, or null. */
const char *cc_command_value(const struct cc_command *command, const char *start);
/* Returns the value of -o, or a.out. */
const char *cc_command_output(const struct cc_command *command);
bool cc_word_is_standard_input(const struct cc_word *word);

/* Returns the text of a response file that holds these arguments. */
char *cc_response_text(char *const *arguments);

#define FOR_EACH_WORD(item, command)                                                               \
	for (struct cc_word *item = (void *)(command)->words->data,                                \
	                    *item##_end = item + (command)->words->len;                            \
	     item < item##_end; item++)

#endif
