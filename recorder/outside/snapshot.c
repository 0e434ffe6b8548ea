#include "snapshot.h"

#include "core_file.h"
#include "failure.h"
#include "graph_writer.h"
#include "heap_reading.h"
#include "hosts/unmangle.h"
#include "module_files.h"
#include "overheads.h"
#include "recorder/names/asker.h"
#include "running.h"
#include "scratch.h"
#include "tracked.h"

#include <errno.h>
#include <glib/gstdio.h>

#define UNEXPLAINED "(unexplained)"

struct amount {
	uint64_t objects, bytes;
	bool is_scanned;
};

static void write_process(struct ctf_writer *writer, const struct snapshot_order *order,
                          const struct heap *heap, const struct process *process)
{
	ctf_write(writer,
	          &RECORD(process_start, .version = WIRE_VERSION,
	                  .pid = (uint64_t)heap->image->own_pid,
	                  .program = basename(
	                          g_array_index(heap->modules, struct loaded_module, 0).first.path),
	                  .flags = WIRE_START_OUTSIDE | (order->joins ? WIRE_START_JOINS : 0U)));
	FOR_EACH (const struct module, module, process->modules)
		ctf_write(writer,
		          &RECORD(module, .path = module->path, .build_id = module->build_id,
		                  .start = module->start, .end = module->end, .bias = module->bias,
		                  .digest = module->digest));
}

static void add_unexplained(const struct heap *heap, struct typing *typing)
{
	FOR_EACH_SLOT (place, heap, heap->unexplained)
		typing->of_slot[place_slot(place)] = typing->types->len;
	g_array_append_vals(
	        typing->types,
	        &(struct found_type){.name = UNEXPLAINED, .host = "", .is_nameless = true}, 1);
}

struct sorting {
	uint64_t *found;
	uint64_t first_id;
};

static void remove_tracked(struct place place, uint64_t id, G_GNUC_UNUSED detail_t detail,
                           void *data)
{
	const struct sorting *sorting = data;
	if (!id || id >= sorting->first_id)
		sorting->found[place_slot(place) / 64] &= ~(UINT64_C(1) << place_slot(place) % 64);
}

/* If the runtime tracks only a sample, then an object that it lacks need not be an older one. */
static bool counts_untracked(const struct snapshot_order *order, const struct heap *heap)
{
	return !order->omits_untracked && !(heap->tracked.is_recorded && heap->tracked.view.sample);
}

/* Returns a new set of the objects that are counted by their types. */
static uint64_t *choose_found(const struct snapshot_order *order, const struct heap *heap)
{
	uint64_t *found = g_new0(uint64_t, blocks_set_words(&heap->blocks));
	for (size_t i = 0; counts_untracked(order, heap) && i < blocks_set_words(&heap->blocks);
	     i++)
		found[i] = heap->live[i] & ~heap->libgcs[i];
	tracked_visit(heap, remove_tracked, &(struct sorting){found, order->first_id});
	return found;
}

/* Returns the number of objects. */
static uint64_t write_types(struct ctf_writer *writer, const struct heap *heap,
                            const struct typing *typing, const uint64_t *found)
{
	g_autofree struct amount *amounts = g_new0(struct amount, typing->types->len);
	uint64_t objects = 0;
	FOR_EACH_SLOT (place, heap, found) {
		struct amount *amount = &amounts[typing->of_slot[place_slot(place)]];
		amount->objects++;
		amount->bytes += graph_object_size(typing, place);
		amount->is_scanned |= place.block->descriptor != 0;
	}
	for (unsigned i = 0; i < typing->types->len; i++) {
		const struct found_type *type = &g_array_index(typing->types, struct found_type, i);
		objects += amounts[i].objects;
		if (amounts[i].objects)
			ctf_write(writer, &RECORD(found, .type_id = i, .type = type->name,
			                          .host = type->host, .objects = amounts[i].objects,
			                          .bytes = amounts[i].bytes,
			                          .scanned = amounts[i].is_scanned,
			                          .named = !type->is_nameless));
	}
	return objects;
}

static struct record survey_of(const struct heap *heap)
{
	const struct blocks *blocks = &heap->blocks;
	struct record record = RECORD(survey, .pause_ns = heap->pause, .flags = heap->doubts,
	                              .heap_size = blocks->used_bytes + blocks->free_bytes,
	                              .unmapped_bytes = blocks->unmapped_bytes);
	struct survey_record *survey = &record.survey;
	FOR_EACH_ITEM (const struct block, block, blocks->all) {
		for (uint32_t slot = block->first_slot; slot < block->first_slot + block->count;
		     slot++) {
			if (slots_have(heap->live, slot))
				*(slots_have(heap->libgcs, slot) ? &survey->libgc_bytes
				                                 : &survey->live_bytes) +=
				        block->size;
			else if (!slots_have(heap->free, slot))
				survey->garbage_bytes += block->size;
		}
	}
	return record;
}

static bool write_trace(const struct snapshot_order *order, const struct typing_input *input,
                        struct typing *typing, const char *folder, GError **error)
{
	const struct heap *heap = input->heap;
	struct asker *asker = asker_new(input->process->model, order->folder, UINT64_MAX);
	struct needs *needs = needs_new(asker_take, asker);
	struct ctf_writer *writer = ctf_writer_new(folder, heap->time, needs);
	struct record survey = survey_of(heap);
	g_autofree uint64_t *found = choose_found(order, heap);
	add_unexplained(heap, typing);
	write_process(writer, order, heap, input->process);
	survey.survey.objects = write_types(writer, heap, typing, found);
	survey.survey.counts = counts_untracked(order, heap);
	graph_write(writer, input, typing,
	            &(struct graph_choice){found, order->first_id, order->has_values});
	if (!order->joins)
		overheads_write(writer, input);
	ctf_write(writer, &survey);
	const struct record memory = memory_sample_record(&heap->memory);
	if (heap->has_memory)
		ctf_write(writer, &memory);
	if (typing->note)
		ctf_write(writer, &RECORD(note, .text = typing->note));
	/* The names come first, because a reader may see the snapshot as soon as it is finished. */
	const bool has_names = asker_flush(asker, error);
	needs_free(needs);
	asker_free(asker);
	return ctf_writer_finish(writer, has_names ? error : NULL) && has_names;
}

static bool describe(const struct snapshot_order *order, const struct heap *heap,
                     const char *folder, GError **error)
{
	struct model *model = model_new();
	struct process *process = model_process(model, 0, 0);
	module_files_find(heap, process);
	g_autoptr(GArray) frames = frames_find(heap, process);
	const struct typing_input input = {heap, process, symbols_new(model, host_unmangle),
	                                   frames};
	struct typing typing = types_find(&input);
	const bool succeeded = write_trace(order, &input, &typing, folder, error);
	typing_clear(&typing);
	symbols_free(input.symbols);
	model_free(model);
	return succeeded;
}

static bool write_in_new_folder(const struct snapshot_order *order, const struct heap *heap,
                                GError **error)
{
	g_autofree char *parent = g_build_filename(order->folder, SNAPSHOTS_FOLDER, NULL),
	                *folder = g_build_filename(parent, "XXXXXX", NULL);
	g_mkdir(parent, 0700);
	const bool has_folder = g_mkdtemp(folder) || fail(error, "cannot write to %s: %s",
	                                                  order->folder, g_strerror(errno));
	if (has_folder && describe(order, heap, folder, error))
		return true;
	if (has_folder)
		scratch_remove(g_steal_pointer(&folder));
	g_rmdir(parent);
	return false;
}

bool snapshot_take(const struct snapshot_order *order, struct snapshot_result *result,
                   GError **error)
{
	struct image *image = order->core ? core_file_open(order->core, order->executable, error)
	                                  : running_open(order->pid, error);
	struct heap *heap =
	        image ? heap_read(image, order->knows_tracked, !order->joins, error) : NULL;
	const bool succeeded = heap && write_in_new_folder(order, heap, error);
	if (succeeded && result)
		result->latest_birth = heap->tracked.is_recorded ? heap->tracked.latest_birth : 0;
	heap_free(heap);
	return succeeded;
}
