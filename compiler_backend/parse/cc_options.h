/* What the options of gcc and clang mean to a traced build. */
#ifndef GCLIFE_CC_OPTIONS_H
#define GCLIFE_CC_OPTIONS_H

#include <stddef.h>

enum cc_role {
	CC_OTHER,        /* an option that is passed to every run of the compiler */
	CC_SOURCE,       /* a source file that can be instrumented */
	CC_FOREIGN,      /* any other file that is compiled */
	CC_INPUT,        /* a file for the linker */
	CC_OUTPUT,       /* -o */
	CC_STAGE,        /* -c, -S */
	CC_LANGUAGE,     /* -x */
	CC_FIRST_RUN,    /* only for the user's own run: it writes a report, or reshapes -E */
	CC_PREPROCESSOR, /* must not be applied again to preprocessed text */
	CC_ANNOTATES,    /* adds columns, times or the command line to the code, such as -g */
	CC_LINKER,
	CC_NO_RUNTIME, /* the link takes no shared library that it does not name */
	CC_NO_CODE,    /* -E, -M, --version and the like */
	CC_UNSURE,     /* with it, a traced build might produce a different program */
};

enum cc_form {
	CC_FLAG,
	CC_PREFIX,   /* anything may follow in the same word */
	CC_SEPARATE, /* its value is the next word; for a long option, it may follow = instead */
	CC_VALUE,    /* its value is the rest of the word, or else the next word */
};

struct cc_option {
	const char *name;
	enum cc_role role;
	enum cc_form form;
};

/* Sorted by name. */
extern const struct cc_option cc_options[];
extern const size_t cc_option_count;

/* Returns the longest option that matches the word, or null. */
const struct cc_option *cc_option_for(const char *word);

#endif
