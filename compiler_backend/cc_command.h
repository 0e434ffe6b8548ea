/* A command line for gcc or clang, taken apart as far as the driver needs. */
#ifndef GCLIFE_CC_COMMAND_H
#define GCLIFE_CC_COMMAND_H

#include <glib.h>
#include <stdbool.h>

enum cc_role {
	CC_OTHER,
	CC_SOURCE,   /* a C file, or - */
	CC_INPUT,    /* any other file */
	CC_OUTPUT,   /* -o */
	CC_STAGE,    /* -c, -S */
	CC_LANGUAGE, /* -x */
	CC_UNTRACED, /* for the untouched command alone: -MD and its kin, and what would spoil our
	                -E */
	CC_LINKER,
	CC_NO_CODE, /* -E, -M, --version and the like */
};

struct cc_word {
	char *text;
	enum cc_role role;    /* an option's separate value has the option's */
	const char *language; /* for a source: the -x in force */
};

struct cc_command {
	GArray *words; /* with response files read in */
	bool had_response_file;
};

void cc_command_read(struct cc_command *command, char *const *arguments);
void cc_command_clear(struct cc_command *command);
bool cc_command_has_role(const struct cc_command *command, enum cc_role role);
bool cc_command_has(const struct cc_command *command, const char *const *texts);

/* The text of a response file that holds these arguments. */
char *cc_response_text(char *const *arguments);

#define FOR_EACH_WORD(item, command)                                                               \
	for (struct cc_word *item = (void *)(command)->words->data,                                \
	                    *item##_end = item + (command)->words->len;                            \
	     item < item##_end; item++)

#endif
