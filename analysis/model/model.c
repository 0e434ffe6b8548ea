#include "model.h"

#include "failure.h"
#include "population.h"
#include "text/text.h"

/* Frees a thread or a tag. Both begin with a `struct owner`. */
static void owner_free(void *owner)
{
	sparse_lifetimes_clear(&((struct owner *)owner)->lifetimes);
	g_free(owner);
}

static void process_free(void *data)
{
	struct process *process = data;
	process_clear_sites(process);
	arena_clear(&process->arena);
	stack_tree_clear(&process->stacks);
	g_clear_pointer(&process->trend.changed, g_ptr_array_unref);
	g_ptr_array_unref(process->threads);
	g_ptr_array_unref(process->modules);
	g_hash_table_unref(process->threads_by_id);
	id_map_clear(&process->stacks_by_id);
	g_hash_table_unref(process->tags);
	id_map_clear(&process->places_by_id);
	g_clear_pointer(&process->live_counts, g_ptr_array_unref);
	g_array_unref(process->collections);
	g_array_unref(process->pauses);
	g_array_unref(process->heap_growths);
	g_array_unref(process->sparse);
	g_array_unref(process->hidden_pointers);
	g_array_unref(process->backlogs);
	g_clear_pointer(&process->resident, process->free_resident);
	g_clear_pointer(&process->finalizer_cycles, g_hash_table_unref);
	population_free(process->population);
	g_clear_pointer(&process->found, process->free_found);
	g_clear_pointer(&process->overheads, process->free_overheads);
	g_clear_pointer(&process->summaries, process->free_summaries);
	g_clear_pointer(&process->calls, process->free_calls);
	g_clear_pointer(&process->snapshots, g_ptr_array_unref);
	g_clear_pointer(&process->early_snapshots, g_ptr_array_unref);
	g_free(process);
}

struct model *model_new(void)
{
	struct model *model = g_new0(struct model, 1);
	model->processes = g_ptr_array_new_with_free_func(process_free);
	model->processes_by_identity = g_hash_table_new(NULL, NULL);
	model->ended = g_hash_table_new(NULL, NULL);
	model->texts = g_string_chunk_new(1 << 16);
	model->empty_text = g_string_chunk_insert_const(model->texts, "");
	model->problems = g_ptr_array_new_with_free_func(g_free);
	model->notes = g_ptr_array_new_with_free_func(g_free);
	return model;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	g_hash_table_unref(model->processes_by_identity);
	g_ptr_array_unref(model->processes);
	g_clear_pointer(&model->call_book, model->free_call_book);
	g_clear_pointer(&model->homonyms, model->free_homonyms);
	g_clear_pointer(&model->known_frames, model->free_known_frames);
	g_clear_pointer(&model->twins, g_hash_table_unref);
	g_clear_pointer(&model->places, g_array_unref);
	g_hash_table_unref(model->ended);
	g_clear_pointer(&model->binaries, model->free_binaries);
	g_string_chunk_free(model->texts);
	g_ptr_array_unref(model->problems);
	g_ptr_array_unref(model->notes);
	g_free(model);
}

const char *model_text(struct model *model, const char *text)
{
	if (!*text)
		return model->empty_text;
	g_autofree char *mended =
	        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
	return g_string_chunk_insert_const(model->texts, mended ? mended : text);
}

void model_say(GPtrArray *sentences, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *sentence = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!g_ptr_array_find_with_equal_func(sentences, sentence, g_str_equal, NULL))
		g_ptr_array_add(sentences, g_utf8_make_valid(sentence, -1));
}

bool model_blames_damage(const struct model *model, const char *what, GError **error)
{
	bool has_gaps = model->is_damaged ||
	                (!model->window && (model->lost_events || model->discarded_packets));
	FOR_EACH (const struct process, process, model->processes)
		has_gaps |= process->contradictions && !model->window;
	if (!has_gaps || model_is_complete(model))
		return false;
	g_autoptr(GString) problems = g_string_new(NULL);
	FOR_EACH (const char, problem, model->problems) {
		text_append_name(g_string_append(problems, "\n  "), problem);
	}
	fail(error, "the trace is %s, and what could be read of it has no %s:%s",
	     model->is_damaged ? "damaged" : "incomplete", what, problems->str);
	return true;
}

void model_add_alias(struct process *process, uint64_t identity)
{
	g_hash_table_insert(process->model->processes_by_identity, GSIZE_TO_POINTER(identity),
	                    process);
}

static struct process *add_process(struct model *model, uint64_t identity, uint64_t time)
{
	struct process *process = g_new(struct process, 1);
	*process = (struct process){
	        .model = model,
	        .identity = identity,
	        .machine = "",
	        .program = "?",
	        .deaths = "",
	        .first_time = time,
	        .sites = g_ptr_array_new(),
	        .threads = g_ptr_array_new_with_free_func(owner_free),
	        .modules = g_ptr_array_new_with_free_func(g_free),
	        .threads_by_id = g_hash_table_new(NULL, NULL),
	        .tags = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, owner_free),
	        .collections = g_array_new(FALSE, FALSE, sizeof(struct collection)),
	        .pauses = g_array_new(FALSE, FALSE, sizeof(struct pause)),
	        .heap_growths = g_array_new(FALSE, FALSE, sizeof(struct heap_growth)),
	        .sparse = g_array_new(FALSE, FALSE, sizeof(struct sparse)),
	        .hidden_pointers = g_array_new(FALSE, FALSE, sizeof(struct hidden_pointers)),
	        .backlogs = g_array_new(FALSE, FALSE, sizeof(struct finalizer_backlog)),
	};
	process->population = population_new(process, &model->uncollected);
	g_ptr_array_add(model->processes, process);
	model_add_alias(process, identity);
	return process;
}

struct process *model_process(struct model *model, uint64_t identity, uint64_t time)
{
	struct process *process =
	        g_hash_table_lookup(model->processes_by_identity, GSIZE_TO_POINTER(identity));
	if (!process)
		process = add_process(model, identity, time);
	process->last_time = MAX(process->last_time, time);
	return process;
}

struct thread *process_thread(struct process *process, uint32_t id)
{
	struct thread *thread = g_hash_table_lookup(process->threads_by_id, GUINT_TO_POINTER(id));
	if (!thread) {
		thread = g_new0(struct thread, 1);
		thread->id = id;
		process->model->tracking_bytes += sizeof *thread;
		g_ptr_array_add(process->threads, thread);
		g_hash_table_insert(process->threads_by_id, GUINT_TO_POINTER(id), thread);
	}
	return thread;
}

struct tag *process_tag(struct process *process, const char *name)
{
	struct model *model = process->model;
	if (!model->interests.tags)
		return NULL;
	name = model_text(model, *name ? name : NO_TAG);
	struct tag *tag = g_hash_table_lookup(process->tags, name);
	if (!tag) {
		tag = g_new0(struct tag, 1);
		tag->name = name;
		model->tracking_bytes += sizeof *tag;
		g_hash_table_insert(process->tags, (void *)name, tag);
	}
	return tag;
}

enum { STACK_IS_KNOWN = 1, STACK_IS_TRUNCATED = 2, STACK_FLAG_BITS = 2 };

void process_set_stack(struct process *process, uint64_t id, struct stack stack)
{
	id_map_set(&process->stacks_by_id, id,
	           (uint64_t)stack.node << STACK_FLAG_BITS | STACK_IS_KNOWN |
	                   (stack.truncated ? STACK_IS_TRUNCATED : 0));
}

struct stack process_stack(const struct process *process, uint64_t id)
{
	const uint64_t word = id_map_get(&process->stacks_by_id, id);
	return (struct stack){(uint32_t)(word >> STACK_FLAG_BITS), word & STACK_IS_KNOWN,
	                      word & STACK_IS_TRUNCATED};
}

bool process_has_partial_collections(const struct process *process)
{
	for (unsigned i = 1; i <= process->collections->len; i++)
		if (process_collection(process, i)->is_partial)
			return true;
	return false;
}

bool model_has_stacks(const struct model *model)
{
	FOR_EACH (struct process, process, model->processes)
		if (process->stacks_by_id.count)
			return true;
	return false;
}

uint64_t process_collector_ns(const struct process *process)
{
	uint64_t sum = 0;
	FOR_EACH_ITEM (const struct collection, collection, process->collections)
		sum += collection->census ? 0 : collection->duration;
	return sum;
}
