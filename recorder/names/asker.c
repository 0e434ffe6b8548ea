#include "asker.h"

#include "heap/snapshots.h"
#include "heap/sources.h"
#include "held_files.h"
#include "hosts/unmangle.h"
#include "model/found.h"
#include "names/frames.h"
#include "names/namings.h"
#include "names/site_types.h"
#include "symbols/binaries.h"
#include "symbols/roles.h"

struct asked_process {
	struct asker *asker;
	struct process process; /* it has only its model and its modules */
	GHashTable *types;      /* a set of the types that have been asked for */
	GPtrArray *untyped;     /* of struct site, for those that no module has described so far */
	bool has_new_module;
	GArray *calls;         /* of struct frame; null once a private class has been seen */
	GHashTable *variables; /* a set of those that have been asked about */
};

struct asker {
	struct model *model;
	struct symbols *symbols;
	struct sources *sources;
	struct names_writer *writer;
	GHashTable *processes;
	GHashTable *users; /* for each binary, how many modules the processes have of it */
	GHashTable *homes; /* by a file's name without folders, an array of struct known_home */
};

/* A source file. It keeps its process, near whose modules it may have to be searched for. */
struct known_home {
	struct home home;
	struct asked_process *process;
};

static void process_clear(void *data)
{
	struct asked_process *asked = data;
	g_ptr_array_unref(asked->process.modules);
	process_clear_sites(&asked->process);
	arena_clear(&asked->process.arena);
	stack_tree_clear(&asked->process.stacks);
	g_hash_table_unref(asked->types);
	g_ptr_array_unref(asked->untyped);
	g_clear_pointer(&asked->calls, g_array_unref);
	g_hash_table_unref(asked->variables);
}

static void process_release(void *asked)
{
	g_rc_box_release_full(asked, process_clear);
}

static void known_home_clear(void *known)
{
	process_release(((struct known_home *)known)->process);
}

struct asker *asker_new(struct model *model, const char *trace, uint64_t most)
{
	struct symbols *symbols = symbols_new(model, host_unmangle);
	const struct asker asker = {model,
	                            symbols,
	                            sources_new(symbols),
	                            names_writer_new(trace, most),
	                            g_hash_table_new_full(NULL, NULL, NULL, process_release),
	                            g_hash_table_new(NULL, NULL),
	                            g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
	                                                  (GDestroyNotify)g_array_unref)};
	binaries_set_opener(model, held_files_open);
	binaries_set_writer(model, asker.writer);
	return g_memdup2(&asker, sizeof asker);
}

void asker_free(struct asker *asker)
{
	binaries_set_writer(asker->model, NULL);
	g_hash_table_unref(asker->homes);
	g_hash_table_unref(asker->users);
	g_hash_table_unref(asker->processes);
	names_writer_free(asker->writer);
	sources_free(asker->sources);
	symbols_free(asker->symbols);
	g_free(asker);
}

static struct asked_process *process_of(struct asker *asker, uint64_t identity)
{
	struct asked_process *asked =
	        g_hash_table_lookup(asker->processes, GSIZE_TO_POINTER(identity));
	if (asked)
		return asked;
	asked = g_rc_box_new(struct asked_process);
	*asked =
	        (struct asked_process){asker,
	                               {.model = asker->model,
	                                .identity = identity,
	                                .sites = g_ptr_array_new(),
	                                .modules = g_ptr_array_new_with_free_func(g_free)},
	                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	                               g_ptr_array_new_with_free_func(g_free),
	                               false,
	                               g_array_new(FALSE, FALSE, sizeof(struct frame)),
	                               g_hash_table_new(NULL, NULL)};
	g_hash_table_insert(asker->processes, GSIZE_TO_POINTER(identity), asked);
	return asked;
}

/* A reader searches for a source file only if a different file has the same name. */
static void note_home(struct asked_process *asked, const struct home *home)
{
	if (!home->path)
		return;
	GArray *namesakes = g_hash_table_lookup(asked->asker->homes, basename(home->path));
	if (!namesakes) {
		namesakes = g_array_new(FALSE, FALSE, sizeof(struct known_home));
		g_array_set_clear_func(namesakes, known_home_clear);
		g_hash_table_insert(asked->asker->homes, basename(home->path), namesakes);
	}
	bool is_doubtful = false;
	FOR_EACH_ITEM (const struct known_home, known, namesakes) {
		if (known->home.path == home->path && known->home.checksum == home->checksum)
			return;
		is_doubtful |= known->home.checksum != home->checksum &&
		               paths_may_be_one(known->home.path, home->path);
	}
	g_array_append_vals(namesakes, &(struct known_home){*home, g_rc_box_acquire(asked)}, 1);
	FOR_EACH_ITEM (const struct known_home, known, namesakes)
		if (is_doubtful && paths_may_be_one(known->home.path, home->path))
			home_search(&known->home);
}

static void note_mark(struct asked_process *asked, const char *mark)
{
	struct home home;
	if (mark && home_from_mark(&asked->process, mark, &home))
		note_home(asked, &home);
}

static struct unit_address code_before(const struct asked_process *asked, struct frame frame)
{
	return (struct unit_address){&asked->process, {frame.module, frame.address - 1}};
}

static void ask_unit(struct asked_process *asked, struct frame frame)
{
	struct home home;
	if (units_file_home(code_before(asked, frame), &home))
		note_home(asked, &home);
}

static void ask_call(struct asked_process *asked, struct frame frame)
{
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	symbols_locate(asked->asker->symbols, frame, "", locations);
	for (unsigned depth = 0; depth < locations->len; depth++) {
		const char *file = g_array_index(locations, struct location, depth).file;
		struct home home;
		if (file && units_line_home(code_before(asked, frame), file, &home))
			note_home(asked, &home);
		if (units_function_home(code_before(asked, frame), depth, &home))
			note_home(asked, &home);
	}
	if (asked->calls)
		g_array_append_val(asked->calls, frame);
	else
		ask_unit(asked, frame);
}

static void ask_function(struct asked_process *asked, struct frame code)
{
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	struct home home;
	symbols_locate_function(asked->asker->symbols, code, locations);
	if (units_function_home((struct unit_address){&asked->process, code}, UINT_MAX, &home))
		note_home(asked, &home);
}

static void ask_variable(struct asked_process *asked, struct frame address)
{
	struct sources *sources = asked->asker->sources;
	const struct variable *variable = sources_variable(sources, address);
	struct home home;
	if (!variable || !g_hash_table_add(asked->variables, (void *)variable))
		return;
	sources_variable_shape(sources, address.module, variable);
	if (units_variable_home(
	            (struct unit_address){&asked->process, {address.module, variable->start}},
	            &home))
		note_home(asked, &home);
}

static void ask_large_variables(struct asked_process *asked, struct frame start, uint64_t size)
{
	const uint64_t end = start.address + MIN(size, start.module->end - start.module->start);
	const struct variable *variable;
	for (struct frame at = start; at.address < end;) {
		at.address = sources_piece(asked->asker->sources, at, end, &variable);
		if (variable)
			ask_variable(asked, (struct frame){at.module, at.address - 1});
	}
}

static void ask_roots(struct asked_process *asked, const struct record *record)
{
	const uint8_t *bytes = record->bytes;
	struct cursor in = {bytes + 1, bytes + record->length - sizeof(heap_check_t), false};
	for (uint64_t last = 0; cursor_has_more(&in);) {
		const uint64_t kind = cursor_take(&in), where = cursor_take(&in);
		cursor_take(&in);
		if (kind == HEAP_ROOT_STACK_WORD)
			cursor_take(&in);
		const bool is_code = kind == HEAP_ROOT_PUSHED || kind == HEAP_ROOT_MARKED;
		if ((!is_code && kind != HEAP_ROOT_STATIC) || where == last)
			continue;
		const struct frame frame = process_frame(&asked->process, last = where);
		g_autoptr(GArray) locations =
		        is_code ? g_array_new(FALSE, FALSE, sizeof(struct location)) : NULL;
		if (is_code)
			symbols_locate(asked->asker->symbols, frame, "", locations);
		else
			ask_variable(asked, frame);
	}
}

static bool is_described(const struct asked_process *asked, const struct site *site)
{
	return sources_site_type(asked->asker->sources, &asked->process, site).shape;
}

/* The home of a class in an anonymous namespace is the unit of the code that makes its objects. */
static void ask_type(struct asked_process *asked, const struct site *site)
{
	if (!*site->type ||
	    !g_hash_table_add(asked->types,
	                      g_strjoin("\n", site->type, site->description->noted_type,
	                                site->description->place, site->description->type_source,
	                                site->description->host, NULL)))
		return;
	if (!is_described(asked, site))
		g_ptr_array_add(asked->untyped, g_memdup2(site, sizeof *site));
	g_autoptr(GArray) calls =
	        type_is_private(site->type) ? g_steal_pointer(&asked->calls) : NULL;
	for (unsigned i = 0; calls && i < calls->len; i++)
		ask_unit(asked, g_array_index(calls, struct frame, i));
}

/* A type may be described by a module that comes later than its site. */
static void ask_types_again(struct asked_process *asked)
{
	for (unsigned i = asked->has_new_module ? asked->untyped->len : 0; i-- > 0;)
		if (is_described(asked, asked->untyped->pdata[i]))
			g_ptr_array_remove_index_fast(asked->untyped, i);
	asked->has_new_module = false;
}

static const char *text_of(const struct asked_process *asked, const char *text)
{
	return model_text(asked->asker->model, text ? text : "");
}

static struct site_description described(struct asked_process *asked, const char *type,
                                         const char *host)
{
	struct site_description description = blank_description;
	description.noted_type = text_of(asked, type);
	description.host = text_of(asked, host);
	return description;
}

static struct site site_with(struct asked_process *asked,
                             const struct site_description *description)
{
	struct site site = {&asked->process, .type = description->noted_type};
	site_describe(&site, description);
	return site;
}

/* The site's header may come later, so this asks for its type both without and with one. */
static void ask_types_of_frames(struct asked_process *asked, struct site_description description,
                                const struct record *record)
{
	const size_t depth = record->length / sizeof(uint64_t);
	g_autofree uint64_t *addresses = g_memdup2(record->bytes, record->length);
	for (size_t i = 0; i < depth; i++)
		addresses[i] = wire_frame_is_place(addresses[i]) ? 0 : addresses[i];
	description.caller = process_frame(&asked->process, record->site.caller);
	const struct stack stack = {stack_tree_add(&asked->process, 0, addresses, depth),
	                            .is_known = true};
	for (; description.header.word < 2; description.header.word++) {
		struct site site = site_with(asked, &description);
		site.stack = stack;
		site_find_type(asked->asker->symbols, &site);
		ask_type(asked, &site);
	}
}

static void ask_site(struct asked_process *asked, const struct record *record)
{
	const struct site_record *fields = &record->site;
	struct site_description description = described(asked, fields->type, fields->host);
	description.type_source = text_of(asked, fields->type_source);
	note_mark(asked, fields->source);
	note_mark(asked, fields->type_source);
	if (fields->caller) {
		ask_types_of_frames(asked, description, record);
		return;
	}
	const char *file = text_of(asked, fields->file);
	g_autofree char *place = g_strdup_printf("%s:%" G_GUINT64_FORMAT, file, fields->line);
	description.place = text_of(asked, place);
	roles_is_own_file(asked->asker->model, file);
	const struct site site = site_with(asked, &description);
	ask_type(asked, &site);
}

static void ask_header(struct asked_process *asked, const struct header_record *fields)
{
	struct site_description description = described(asked, NULL, NULL);
	description.header = (struct site_header){fields->word, text_of(asked, fields->class_name)};
	struct site site = site_with(asked, &description);
	site_find_type(asked->asker->symbols, &site);
	ask_type(asked, &site);
}

static void count_user(struct asker *asker, const struct module *module, int change)
{
	struct binary *binary = binary_of(asker->model, module);
	const int users = GPOINTER_TO_INT(g_hash_table_lookup(asker->users, binary)) + change;
	g_hash_table_insert(asker->users, binary, GINT_TO_POINTER(users));
	if (!users)
		binary_close(binary);
}

static void add_module(struct asked_process *asked, const struct module_record *fields,
                       uint64_t time)
{
	struct model *model = asked->asker->model;
	const struct module added = {
	        g_string_chunk_insert_const(model->texts, fields->path ? fields->path : ""),
	        text_of(asked, fields->build_id),
	        fields->start,
	        fields->end,
	        fields->bias,
	        time,
	        fields->digest,
	        .process = asked->process.identity};
	struct module *module = g_memdup2(&added, sizeof added);
	g_ptr_array_add(asked->process.modules, module);
	asked->has_new_module = true;
	count_user(asked->asker, module, 1);
	if (asked->process.modules->len == 1)
		language_of_program(model, module);
}

static void take_record(struct asked_process *asked, const struct need *need)
{
	const struct record *record = need->record;
	if (record->kind == RECORD_MODULE) {
		add_module(asked, &record->module, need->number);
	} else if (record->kind == RECORD_SITE) {
		ask_site(asked, record);
	} else if (record->kind == RECORD_HEADER) {
		ask_header(asked, &record->header);
	} else if (record->kind == RECORD_FUNCTION) {
		note_mark(asked, record->function.source);
	} else if (record->kind == RECORD_FOUND) {
		struct site_description description =
		        described(asked, record->found.type, record->found.host);
		description.place = FOUND_PLACE;
		const struct site site = site_with(asked, &description);
		ask_type(asked, &site);
	} else {
		ask_roots(asked, record);
	}
}

static void end_process(struct asked_process *asked)
{
	ask_types_again(asked);
	FOR_EACH (const struct module, module, asked->process.modules)
		count_user(asked->asker, module, -1);
	g_hash_table_remove(asked->asker->processes, GSIZE_TO_POINTER(asked->process.identity));
}

static void take_address(struct asked_process *asked, const struct need *need, struct frame frame)
{
	struct symbols *symbols = asked->asker->symbols;
	if (need->kind == NEED_CALL)
		ask_call(asked, frame);
	else if (need->kind == NEED_FUNCTION)
		ask_function(asked, frame);
	else if (need->kind == NEED_ROUTINE)
		ask_function(asked, (struct frame){frame.module, symbols_start(symbols, frame)});
	else if (need->kind == NEED_SYMBOL)
		symbols_name_at(symbols, frame);
	else if (need->kind == NEED_VARIABLE)
		ask_variable(asked, frame);
	else if (need->kind == NEED_LARGE_VARIABLES)
		ask_large_variables(asked, frame, need->number);
	else if (need->kind == NEED_THREAD_VARIABLE)
		symbols_thread_variable(symbols, frame.module, need->number);
}

void asker_take(void *asker, const struct need *need)
{
	struct asked_process *asked = process_of(asker, need->process);
	const struct frame frame = process_frame(&asked->process, need->address);
	if (need->kind == NEED_RECORD)
		take_record(asked, need);
	else if (need->kind == NEED_END)
		end_process(asked);
	else if (frame.module)
		take_address(asked, need, frame);
}

bool asker_flush(struct asker *asker, GError **error)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, asker->processes);
	for (void *asked; g_hash_table_iter_next(&each, NULL, &asked);)
		ask_types_again(asked);
	return names_writer_flush(asker->writer, error);
}
