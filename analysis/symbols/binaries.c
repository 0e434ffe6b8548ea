#include "binaries.h"

#include "binary_search.h"
#include "file_digest.h"

#include <sys/stat.h>

#define DETAIL_QUESTION "detail"

struct binary {
	struct binaries *all;
	char *subject;        /* what the files of names call it */
	struct module module; /* the first of its modules; `path` is null for the sources */
	GPtrArray *kept;      /* for each file of names that has any, its answers by question */
	const void *latest_file;
	GHashTable *found;   /* the answers from the binary's own file, by question */
	GHashTable *written; /* the set of questions that the writer has had */
	uint64_t last_number;
	enum detail detail;
	bool has_chosen, prefers_file, is_noted;

	struct opened_binary opened;
	int descriptor; /* that the opener gave, which libdw owns; or -1 */
	struct stat status;
	struct debug_info *debug;
	void *parts[BINARY_PARTS];
	GDestroyNotify free_parts[BINARY_PARTS];
};

struct binaries {
	struct model *model;
	GHashTable *by_subject;
	GHashTable *loaded_files;
	const void *loading; /* the file of names that is being read */
	GStringChunk *texts;
	struct names_writer *writer;
	module_opener *opener;
	GPtrArray *lacking; /* phrases for the note */
	const char *note;   /* in the model's notes */
};

void binary_close(struct binary *binary)
{
	for (size_t i = 0; i < BINARY_PARTS; i++)
		g_clear_pointer(&binary->parts[i], binary->free_parts[i]);
	g_clear_pointer(&binary->debug, debug_info_free);
	dwfl_end(binary->opened.session);
	binary->opened = (struct opened_binary){0};
}

static void binary_free(void *data)
{
	struct binary *binary = data;
	binary_close(binary);
	g_ptr_array_unref(binary->kept);
	g_hash_table_unref(binary->found);
	g_hash_table_unref(binary->written);
	g_free(binary->subject);
	g_free(binary);
}

static void binaries_free(struct binaries *all)
{
	g_hash_table_unref(all->by_subject);
	g_hash_table_unref(all->loaded_files);
	g_string_chunk_free(all->texts);
	g_ptr_array_unref(all->lacking);
	g_free(all);
}

static struct binaries *binaries_of(struct model *model)
{
	if (model->binaries)
		return model->binaries;
	const struct binaries all = {
	        model, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, binary_free),
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	        .texts = g_string_chunk_new(1 << 14),
	        .lacking = g_ptr_array_new_with_free_func(g_free)};
	model->free_binaries = binaries_free;
	return model->binaries = g_memdup2(&all, sizeof all);
}

static struct binary *binary_called(struct binaries *all, const char *subject)
{
	struct binary *binary = g_hash_table_lookup(all->by_subject, subject);
	if (binary)
		return binary;
	binary = g_new(struct binary, 1);
	*binary = (struct binary){
	        all, g_strdup(subject),
	        .kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
	        .found = g_hash_table_new(g_str_hash, g_str_equal),
	        .written = g_hash_table_new(g_str_hash, g_str_equal)};
	g_hash_table_insert(all->by_subject, binary->subject, binary);
	return binary;
}

static void enter(struct binaries *all, GHashTable *table, const char *question, const char *answer)
{
	g_hash_table_insert(table, g_string_chunk_insert(all->texts, question),
	                    g_string_chunk_insert(all->texts, answer));
}

static void take_kept(void *data, const char *subject, const char *question, const char *answer)
{
	struct binaries *all = data;
	struct binary *binary = binary_called(all, subject);
	if (binary->latest_file != all->loading)
		g_ptr_array_add(binary->kept, g_hash_table_new(g_str_hash, g_str_equal));
	binary->latest_file = all->loading;
	enter(all, binary->kept->pdata[binary->kept->len - 1], question, answer);
}

void binaries_load_names(struct model *model, const char *folder)
{
	struct binaries *all = binaries_of(model);
	g_autoptr(GPtrArray) paths = names_files_in(folder);
	FOR_EACH (const char, path, paths) {
		if (g_hash_table_contains(all->loaded_files, path))
			continue;
		char *key = g_strdup(path);
		g_hash_table_add(all->loaded_files, key);
		all->loading = key;
		if (!names_file_read(path, take_kept, all))
			model_say(model->notes, "%s is damaged, so some names may be missing.",
			          path);
	}
}

void binaries_set_writer(struct model *model, struct names_writer *writer)
{
	binaries_of(model)->writer = writer;
}

void binaries_set_opener(struct model *model, module_opener *opener)
{
	binaries_of(model)->opener = opener;
}

/* A file that cannot be recognised is the same binary only within one process. */
static char *subject_of(const struct module *module)
{
	if (*module->build_id)
		return fact_question("build %s %s", module->build_id, module->path);
	if (module_is_recognisable(module))
		return fact_question("digest %" G_GUINT64_FORMAT " %s", module->digest,
		                     module->path);
	return fact_question("process %" G_GUINT64_FORMAT " %s",
	                     module->process ? module->process : module_is_outdated(module),
	                     module->path);
}

struct binary *binary_of(struct model *model, const struct module *module)
{
	if (!module || module->binary)
		return module ? module->binary : NULL;
	g_autofree char *subject = subject_of(module);
	struct binary *binary = binary_called(binaries_of(model), subject);
	if (!binary->module.path)
		binary->module = *module;
	return ((struct module *)module)->binary = binary;
}

struct binary *binary_of_sources(struct model *model)
{
	return binary_called(binaries_of(model), "sources");
}

struct model *binary_model(const struct binary *binary)
{
	return binary->all->model;
}

static void open_file(struct binary *binary)
{
	module_opener *opener = binary->all->opener;
	binary->descriptor = opener ? opener(&binary->module) : -1;
	if (binary->descriptor >= 0)
		fstat(binary->descriptor, &binary->status);
	binary->opened = binary_search(&binary->module, binary->descriptor);
}

/* A file that is written in place, and not replaced, changes under libdw's mapping of it. */
static bool is_intact(const struct binary *binary)
{
	struct stat now;
	return binary->descriptor < 0 ||
	       (fstat(binary->descriptor, &now) == 0 && now.st_size == binary->status.st_size &&
	        memcmp(&now.st_mtim, &binary->status.st_mtim, sizeof now.st_mtim) == 0);
}

Dwfl_Module *binary_file(struct binary *binary)
{
	if (binary && !binary->opened.session && binary->module.path)
		open_file(binary);
	return binary && binary->opened.file && is_intact(binary) ? binary->opened.file : NULL;
}

struct debug_info *binary_debug(struct binary *binary)
{
	if (!binary->debug && binary_file(binary))
		binary->debug = debug_info_new(binary->opened.file);
	return binary->debug;
}

void **binary_part(struct binary *binary, enum binary_part part, GDestroyNotify free_part)
{
	binary->free_parts[part] = free_part;
	return &binary->parts[part];
}

static bool can_find(struct binary *binary)
{
	return !binary->module.path || binary_file(binary);
}

static struct fact fact_in(GHashTable *table, const char *question)
{
	return (struct fact){g_hash_table_lookup(table, question), table};
}

static struct fact kept_fact(const struct binary *binary, const char *question)
{
	struct fact fact = {0};
	for (unsigned i = 0; !fact.at && i < binary->kept->len; i++)
		fact = fact_in(binary->kept->pdata[i], question);
	return fact;
}

static void write_once(struct binary *binary, const char *question)
{
	void *key, *answer;
	if (g_hash_table_lookup_extended(binary->found, question, &key, &answer) &&
	    g_hash_table_add(binary->written, key))
		names_writer_add(binary->all->writer, binary->subject, key, answer);
}

/* The detail is written only along with other facts, since it describes those. */
static struct fact found_fact(struct binary *binary, const char *question)
{
	const struct fact fact = fact_in(binary->found, question);
	if (fact.at && binary->all->writer && strcmp(question, DETAIL_QUESTION) != 0) {
		write_once(binary, DETAIL_QUESTION);
		write_once(binary, question);
	}
	return fact;
}

struct fact binary_recall(struct binary *binary, const char *question)
{
	const struct fact found = found_fact(binary, question);
	return found.at ? found : kept_fact(binary, question);
}

bool binary_has_writer(const struct binary *binary)
{
	return binary->all->writer;
}

void binary_tell(struct binary *binary, const char *question, const char *answer)
{
	if (!can_find(binary))
		return;
	enter(binary->all, binary->found, question, answer);
	found_fact(binary, question);
}

uint64_t binary_next_number(struct binary *binary)
{
	return ++binary->last_number;
}

static struct fact find_fact(struct binary *binary, const char *question, fact_finder *find,
                             const void *subject)
{
	if (!g_hash_table_contains(binary->found, question) && can_find(binary)) {
		g_autoptr(GString) answer = g_string_new(NULL);
		find(binary, subject, answer);
		binary_tell(binary, question, answer->str);
	}
	return found_fact(binary, question);
}

/* A table of exported symbols has no local ones but those of sections. */
static void find_detail(struct binary *binary, G_GNUC_UNUSED const void *subject, GString *answer)
{
	Dwfl_Module *file = binary_file(binary);
	bool has_symbols = false;
	for (int i = 1, count = dwfl_module_getsymtab_first_global(file); !has_symbols && i < count;
	     i++) {
		GElf_Sym symbol;
		has_symbols = dwfl_module_getsym_info(file, i, &symbol, &(GElf_Addr){0}, NULL, NULL,
		                                      NULL) &&
		              GELF_ST_TYPE(symbol.st_info) != STT_SECTION;
	}
	fact_put_number(answer, dwfl_module_getdwarf(file, &(Dwarf_Addr){0}) ? DETAIL_LINES
	                        : has_symbols                                ? DETAIL_SYMBOLS
	                                                                     : DETAIL_EXPORTS);
}

static enum detail detail_in(struct fact fact)
{
	const uint64_t detail = fact_take_number(&fact);
	return MIN(detail, DETAIL_LINES);
}

static int most_detail_first(const void *left, const void *right)
{
	return (int)detail_in(fact_in(*(GHashTable *const *)right, DETAIL_QUESTION)) -
	       (int)detail_in(fact_in(*(GHashTable *const *)left, DETAIL_QUESTION));
}

static void choose_source(struct binary *binary)
{
	if (binary->has_chosen)
		return;
	g_ptr_array_sort(binary->kept, most_detail_first);
	const enum detail kept = detail_in(kept_fact(binary, DETAIL_QUESTION)),
	                  own = kept == DETAIL_LINES ? DETAIL_UNKNOWN
	                                             : detail_in(find_fact(binary, DETAIL_QUESTION,
	                                                                   find_detail, NULL));
	binary->detail = MAX(kept, own);
	binary->prefers_file = own > kept;
	binary->has_chosen = binary->detail != DETAIL_UNKNOWN;
}

enum detail binary_detail(struct binary *binary)
{
	choose_source(binary);
	return binary->detail;
}

bool binary_has_better_file(struct binary *binary)
{
	choose_source(binary);
	return binary->prefers_file;
}

static char *note_on_lack(const GPtrArray *lacking)
{
	GString *note = g_string_new(NULL);
	for (unsigned i = 0; i < lacking->len; i++)
		g_string_append_printf(note, "%s%s",
		                       !i                     ? ""
		                       : i + 1 < lacking->len ? ", "
		                                              : ", and ",
		                       (const char *)lacking->pdata[i]);
	g_string_append_printf(note,
	                       ", so %s addresses are shown as numbers. For names, give a folder "
	                       "with %s unstripped or debug file%s to --symbols, install %s debug "
	                       "package%s, or set DEBUGINFOD_URLS.",
	                       lacking->len > 1 ? "their" : "its",
	                       lacking->len > 1 ? "their" : "its", lacking->len > 1 ? "s" : "",
	                       lacking->len > 1 ? "their" : "its", lacking->len > 1 ? "s" : "");
	return g_string_free(note, FALSE);
}

void binary_note_lack(struct binary *binary)
{
	struct binaries *all = binary->all;
	GPtrArray *notes = all->model->notes;
	if (binary->is_noted)
		return;
	binary->is_noted = true;
	const enum detail detail = binary_detail(binary);
	model_say(all->lacking, "%s %s", binary->module.path,
	          detail == DETAIL_EXPORTS || binary_file(binary) ? "has no symbols"
	          : binary->opened.has_changed ? "has changed since the recording"
	                                       : "cannot be read any more");
	g_ptr_array_remove(notes, (void *)all->note);
	g_ptr_array_add(notes, note_on_lack(all->lacking));
	all->note = notes->pdata[notes->len - 1];
}

struct fact binary_ask_plainly(struct binary *binary, char *question, fact_finder *find,
                               const void *subject)
{
	g_autofree char *owned = question;
	const struct fact kept = binary ? kept_fact(binary, owned) : (struct fact){0};
	return kept.at || !binary ? kept : find_fact(binary, owned, find, subject);
}

struct fact binary_ask(struct binary *binary, char *question, fact_finder *find,
                       const void *subject)
{
	g_autofree char *owned = question;
	if (!binary)
		return (struct fact){0};
	struct fact fact =
	        binary_has_better_file(binary) ? (struct fact){0} : kept_fact(binary, owned);
	if (!fact.at && !(fact = find_fact(binary, owned, find, subject)).at)
		binary_note_lack(binary);
	return fact;
}
