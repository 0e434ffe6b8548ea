/* A source file of a compiler's command, and its instrumented copy. */
#ifndef GCLIFE_CC_SOURCE_H
#define GCLIFE_CC_SOURCE_H

#include "compiler.h"
#include "hosts/host.h"

struct cc_source {
	const struct cc_word *word;
	const struct host *host;        /* whose rules rewrite it */
	const struct host *compiled_as; /* has the dialect that the compiler reads it in */
	bool is_generated;              /* it is rewritten as it is, without preprocessing */
	char *copy;                     /* the copy's path, or null if there is no copy */
};

/* Returns the sources in the command's order, followed by an entry whose `word` is null. */
struct cc_source *cc_sources_new(const struct cc_command *command, const struct host *host);
/* Accepts null. */
void cc_sources_free(struct cc_source *sources);
bool cc_sources_have_copy(const struct cc_source *sources);

/* Writes the instrumented copy. If nothing needs instrumenting, it succeeds without a copy. */
bool cc_source_rewrite(struct cc_source *source, struct compiler *compiler, enum traced what,
                       GError **error);

#define FOR_EACH_SOURCE(item, sources) for (__auto_type item = (sources); item->word; item++)

#endif
