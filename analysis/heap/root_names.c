#include "root_names.h"

#include "linked_table.h"
#include "names/homonyms.h"
#include "symbols/ranges.h"

/* In a file without symbols each word is a root of its own, up to this many. */
enum { MAX_NAMELESS = 1000 };

struct stack_frame {
	struct range range;
	uint64_t return_address;
};

struct root_names {
	struct heap_graph *graph;
	const struct process *process;
	const struct snapshot *snapshot;
	struct sources *sources;
	struct symbols *symbols;
	GHashTable *root_numbers; /* from 1, by variable or else by name */
	GHashTable *thread_names;
	GArray *frames;
	unsigned nameless;
};

static void read_frames(struct root_names *names, struct cursor *in)
{
	while (cursor_has_more(in)) {
		const uint64_t start = cursor_take(in), length = cursor_take(in),
		               code = cursor_take(in);
		g_array_append_vals(names->frames,
		                    &(struct stack_frame){{start, start + length}, code}, 1);
	}
}

static void read_threads(struct root_names *names, struct cursor *in)
{
	while (cursor_has_more(in)) {
		const uint64_t thread = cursor_take(in), length = cursor_take(in);
		if ((in->failed |= length > (uint64_t)(in->end - in->at)))
			return;
		g_hash_table_insert(names->thread_names, GSIZE_TO_POINTER(thread),
		                    g_strndup((const char *)in->at, length));
		in->at += length;
	}
}

static uint32_t add_root(struct root_names *names, const void *key, struct root root)
{
	g_array_append_val(names->graph->roots, root);
	g_hash_table_insert(names->root_numbers, (void *)key,
	                    GUINT_TO_POINTER(names->graph->roots->len));
	return names->graph->roots->len;
}

static uint32_t root_named(struct root_names *names, enum root_kind kind, const char *text)
{
	const char *name = model_text(names->process->model, text);
	const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(names->root_numbers, name));
	return known ? known : add_root(names, name, (struct root){.kind = kind, .name = name});
}

/* Searches only the modules that were loaded when the snapshot was taken. */
static struct frame frame_of(const struct root_names *names, uint64_t address)
{
	return process_frame_among(names->process, names->snapshot->modules, address);
}

static GArray *locate(const struct root_names *names, uint64_t address)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	symbols_locate(names->symbols, frame_of(names, address), "", locations);
	return locations;
}

/* Returns the function that owns the stack frame, and not one that was inlined into it. */
static const char *function_at(const struct root_names *names, uint64_t address)
{
	g_autoptr(GArray) locations = locate(names, address);
	return g_array_index(locations, struct location, locations->len - 1).function;
}

static bool is_users(const struct root_names *names, uint64_t address)
{
	const struct frame frame = frame_of(names, address);
	const enum role role = frame.module ? symbols_role(names->symbols, frame) : ROLE_UNKNOWN;
	return role == ROLE_OWN || role == ROLE_NAMELESS;
}

static uint32_t root_of_stack(struct root_names *names, struct root_record record)
{
	const char *own = g_hash_table_lookup(names->thread_names, GSIZE_TO_POINTER(record.where));
	const struct stack_frame *frame = range_find(names->frames, record.word);
	g_autoptr(GString) name = g_string_new("stack of the main thread");
	if (record.where != (uint64_t)names->process->pid)
		g_string_printf(name, "stack of thread %" G_GUINT64_FORMAT, record.where);
	if (record.where != (uint64_t)names->process->pid && own && *own)
		g_string_append_printf(name, " (%s)", own);
	if (frame)
		g_string_append_printf(name, ", in %s", function_at(names, frame->return_address));
	const uint32_t number = root_named(names, ROOT_STACK, name->str);
	struct root *root = &g_array_index(names->graph->roots, struct root, number - 1);
	root->thread = record.where;
	root->is_second = !frame || !is_users(names, frame->return_address);
	root->outermost = MAX(root->outermost, frame ? frame->range.end : 0);
	return number;
}

/* Ranges that the program pushes count as stacks if the pushing function's name suggests so. */
static uint32_t root_of_pusher(struct root_names *names, uint64_t address)
{
	if (!address)
		return root_named(names, ROOT_REGISTERED, "roots that the program pushes");
	g_autoptr(GArray) locations = locate(names, address);
	bool is_stack = false;
	FOR_EACH_ITEM (const struct location, location, locations)
		is_stack |= g_regex_match_simple("fib(er|re)|coro|stack", location->function,
		                                 G_REGEX_CASELESS, 0);
	g_autofree char *name = g_strdup_printf(is_stack ? "stack of a fiber, pushed by %s"
	                                                 : "roots that the program pushes, in %s",
	                                        function_at(names, address));
	return root_named(names, is_stack ? ROOT_STACK : ROOT_REGISTERED, name);
}

static uint32_t root_of_marker(struct root_names *names, uint64_t address)
{
	g_autofree char *name =
	        g_strdup_printf("the mark procedure %s", function_at(names, address));
	return root_named(names, ROOT_MARKED, name);
}

static uint32_t root_of_nameless(struct root_names *names, struct frame frame)
{
	const char *file = basename(frame.module->path);
	g_autofree char *name =
	        names->nameless++ < MAX_NAMELESS
	                ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", file, frame.address)
	                : g_strdup_printf("other static data of %s", file);
	return root_named(names, ROOT_GLOBAL, name);
}

/*
 * libgc keeps the end of its latest mapping in this variable, and that is often the start of an
 * object in the mapping before. In a static program it lies among the program's own variables.
 */
static bool is_mmap_hint(const struct variable *variable)
{
	return g_str_has_prefix(variable->symbol, LINKED_MMAP_HINT ".") ||
	       strcmp(variable->symbol, "GC_unix_mmap_get_mem." LINKED_MMAP_HINT) == 0;
}

static uint32_t root_of_address(struct root_names *names, uint64_t address, uint64_t *offset)
{
	const struct frame frame = frame_of(names, address);
	const struct variable *variable = sources_variable(names->sources, frame);
	if (!frame.module)
		return root_named(names, ROOT_REGISTERED, "memory given to GC_add_roots");
	if (!variable)
		return root_of_nameless(names, frame);
	const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(names->root_numbers, variable));
	*offset = frame.address - variable->start;
	return known ? known
	             : add_root(names, variable,
	                        (struct root){
	                                .kind = is_mmap_hint(variable) ? ROOT_COLLECTOR
	                                                               : ROOT_GLOBAL,
	                                .name = sources_variable_name(names->sources, variable),
	                                .homonym = sources_variable_homonym(names->sources,
	                                                                    names->process,
	                                                                    frame.module, variable),
	                                .shape = sources_variable_shape(names->sources,
	                                                                frame.module, variable)});
}

uint32_t root_names_find(struct root_names *names, struct root_record record, uint64_t *offset)
{
	switch (record.kind) {
	case HEAP_ROOT_STATIC:
		return root_of_address(names, record.where, offset);
	case HEAP_ROOT_UNCOLLECTABLE:
		return root_named(names, ROOT_UNCOLLECTABLE, "uncollectable objects");
	case HEAP_ROOT_STACK:
	case HEAP_ROOT_STACK_WORD:
		return root_of_stack(names, record);
	case HEAP_ROOT_MARKED:
		return root_of_marker(names, record.where);
	case HEAP_ROOT_PUSHED:
		return root_of_pusher(names, record.where);
	case HEAP_ROOT_LANGUAGE_STACK:
		return root_named(names, ROOT_STACK,
		                  record.where == HEAP_STACK_OF_FIBER
		                          ? "stack of a fiber"
		                          : "stack of the virtual machine");
	case HEAP_ROOT_CYCLE:
		return root_named(names, ROOT_CYCLE, "a finalizer cycle");
	default:
		return root_named(names, ROOT_COLLECTOR, "libgc's own data");
	}
}

uint32_t root_names_variable(struct root_names *names, const char *name)
{
	return root_named(names, ROOT_GLOBAL, name);
}

static void read_part(struct root_names *names, enum heap_part part,
                      void (*read)(struct root_names *, struct cursor *))
{
	FOR_EACH (GBytes, bytes, names->snapshot->parts[part]) {
		struct cursor in = cursor_on(bytes);
		read(names, &in);
		names->graph->is_damaged |= in.failed;
	}
}

struct root_names *root_names_new(struct heap_graph *graph, const struct process *process,
                                  const struct snapshot *snapshot, struct sources *sources,
                                  struct symbols *symbols)
{
	struct root_names names = {graph,
	                           process,
	                           snapshot,
	                           sources,
	                           symbols,
	                           g_hash_table_new(NULL, NULL),
	                           g_hash_table_new_full(NULL, NULL, NULL, g_free),
	                           g_array_new(FALSE, FALSE, sizeof(struct stack_frame)),
	                           0};
	read_part(&names, HEAP_THREADS, read_threads);
	read_part(&names, HEAP_FRAMES, read_frames);
	g_array_sort(names.frames, range_by_start);
	return g_memdup2(&names, sizeof names);
}

void root_names_finish(struct root_names *names)
{
	root_named(names, ROOT_UNKNOWN, "an unknown root");
	FOR_EACH_ITEM (struct root, root, names->graph->roots)
		root->name = root->homonym ? homonym_name(root->homonym) : root->name;
	g_hash_table_unref(names->root_numbers);
	g_hash_table_unref(names->thread_names);
	g_array_unref(names->frames);
	g_free(names);
}
