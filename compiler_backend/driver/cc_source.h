/* A source file of a compiler's command, and its copy with the notes spliced in. */
#ifndef GCLIFE_CC_SOURCE_H
#define GCLIFE_CC_SOURCE_H

#include "compiler.h"
#include "hosts/host.h"

struct cc_source {
	const struct cc_word *word;
	const struct host *host;        /* whose rules rewrite it */
	const struct host *compiled_as; /* has the dialect that the compiler reads it in */
	bool is_generated;              /* and so rewritten as it is, without being preprocessed */
	char *copy; /* the path; null until something in it has been rewritten */
};

/* In the order of the command's words. The last has no word. */
struct cc_source *cc_sources_new(const struct cc_command *command, const struct host *host);
/* Takes null too. */
void cc_sources_free(struct cc_source *sources);
bool cc_sources_have_copy(const struct cc_source *sources);

/* It also succeeds where there is nothing to note, and then makes no copy. */
bool cc_source_rewrite(struct cc_source *source, struct compiler *compiler, enum traced what,
                       GError **error);

#define FOR_EACH_SOURCE(item, sources) for (__auto_type item = (sources); item->word; item++)

#endif
