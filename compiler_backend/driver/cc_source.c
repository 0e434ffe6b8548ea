#include "cc_source.h"

#include "preprocess.h"
#include "scratch.h"

static struct cc_source classify(const struct cc_word *word, const struct host *host)
{
	const bool is_hosts = host->generated && host->generated(word->text);
	const bool is_generated = is_hosts && !host->reads_preprocessed;
	const struct host *compiled_as = host_for_source(host, word);
	return (struct cc_source){word, is_hosts ? host : compiled_as, compiled_as, is_generated,
	                          NULL};
}

struct cc_source *cc_sources_new(const struct cc_command *command, const struct host *host)
{
	struct cc_source *sources = g_new0(struct cc_source, command->words->len + 1),
	                 *next = sources;
	FOR_EACH_WORD (word, command)
		if (word->role == CC_SOURCE)
			*next++ = classify(word, host);
	return sources;
}

void cc_sources_free(struct cc_source *sources)
{
	if (!sources)
		return;
	FOR_EACH_SOURCE (source, sources)
		g_free(source->copy);
	g_free(sources);
}

bool cc_sources_have_copy(const struct cc_source *sources)
{
	FOR_EACH_SOURCE (source, sources)
		if (source->copy)
			return true;
	return false;
}

/* The copy keeps the source's stem, because the compiler names its outputs after that. */
static char *path_for_copy(const struct cc_source *source, const struct compiler *compiler)
{
	g_autofree char *folder =
	        g_strdup_printf("%s/%td", compiler->scratch,
	                        source->word - (struct cc_word *)compiler->command.words->data);
	g_autofree char *stem = g_path_get_basename(source->word->text);
	if (strrchr(stem, '.'))
		*strrchr(stem, '.') = '\0';
	g_mkdir_with_parents(folder, 0700);
	return g_strdup_printf("%s/%s.%s", folder, stem,
	                       source->is_generated ? "c" : source->compiled_as->dialect.suffix);
}

/* The next two functions return false without an error if nothing needs instrumenting. */
static bool rewrite_generated(const struct cc_source *source, enum traced what, const char *copy,
                              GError **error)
{
	const char *path = source->word->text;
	g_autofree char *text = NULL;
	size_t length;
	g_autoptr(GString) traced =
	        g_file_get_contents(path, &text, &length, error)
	                ? host_rewrite(text, length, path, source->host, what, NULL, error)
	                : NULL;
	if (!traced)
		return false;
	struct gclife_emitter *emitter = gclife_emit_new("");
	g_string_prepend(traced,
	                 emit_keep(emitter, "#line 1 %s\n", gclife_emit_string(emitter, path)));
	gclife_emit_free(emitter);
	return scratch_write(copy, traced->str, traced->len, error);
}

static bool rewrite_preprocessed(const struct cc_source *source, struct compiler *compiler,
                                 enum traced what, const char *copy, GError **error)
{
	const struct cc_word *word = source->word;
	g_autoptr(GString) text = preprocess(compiler, source, copy, error);
	/* Generated C gets no source marks: it is temporary, and its sites name other files. */
	struct marks *marks =
	        source->host->reads_preprocessed ? NULL : marks_new(&compiler->command, word->text);
	g_autoptr(GString) traced = text ? host_rewrite(text->str, text->len, word->text,
	                                                source->host, what, marks, error)
	                                 : NULL;
	g_clear_pointer(&marks, marks_free);
	return traced && preprocess_verify(compiler, source, copy, text, error) &&
	       preprocess_write(compiler, copy, traced, error);
}

bool cc_source_rewrite(struct cc_source *source, struct compiler *compiler, enum traced what,
                       GError **error)
{
	g_autofree char *copy = path_for_copy(source, compiler);
	const bool is_written = source->is_generated
	                                ? rewrite_generated(source, what, copy, error)
	                                : rewrite_preprocessed(source, compiler, what, copy, error);
	if (is_written && !source->copy)
		source->copy = g_steal_pointer(&copy);
	return !*error;
}
