#include "traceable.h"

#include "failure.h"
#include "parse/lexer.h"

#include <sys/stat.h>

bool traceable_makes_code(const struct cc_command *command)
{
	if (cc_command_last(command, CC_NO_CODE) ||
	    strcmp(cc_command_output(command), "/dev/null") == 0)
		return false;
	FOR_EACH_WORD (word, command)
		if (word->role == CC_INPUT || word->role == CC_UNSURE ||
		    (word->language && !g_str_has_suffix(word->language, "-header")))
			return true;
	return false;
}

/* The name of a descriptor may stand anywhere in a word, as in -Wl,--version-script=/dev/fd/63. */
static bool is_stream(const struct cc_word *word)
{
	const char *file = word->value ? word->value : word->text;
	struct stat status;
	return (word->role == CC_OUTPUT && strcmp(file, "-") == 0) ||
	       text_matches("/dev/(fd/|stdin$|stdout$)|/proc/\\w+/fd/", file) ||
	       (stat(file, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool traceable_is_sure(const struct cc_command *command, const char *scratch, GError **error)
{
	FOR_EACH_WORD (word, command) {
		if (word->role != CC_FIRST_RUN && !cc_word_is_standard_input(word) &&
		    is_stream(word))
			return fail(error,
			            "%s can be %s only once, and a traced build runs the compiler "
			            "again",
			            word->text, word->role == CC_OUTPUT ? "written" : "read");
		if (word->role == CC_UNSURE)
			return fail(error,
			            "with %s, a traced build might produce a different program",
			            word->text);
	}
	return !strchr(scratch, ',') || fail(error, "the temporary folder has a comma in its name");
}
