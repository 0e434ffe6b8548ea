#include "snapshot.h"

#include "core_file.h"
#include "failure.h"
#include "graph_writer.h"
#include "heap_reading.h"
#include "hosts/unmangle.h"
#include "module_files.h"
#include "running.h"
#include "scratch.h"

#include <errno.h>

#define UNEXPLAINED "(unexplained)"

struct amount {
	uint64_t objects, bytes;
	bool is_scanned;
};

static void write_process(struct ctf_writer *writer, const struct heap *heap,
                          const struct process *process)
{
	ctf_write(writer,
	          &RECORD(process_start, .version = WIRE_VERSION,
	                  .pid = (uint64_t)heap->image->own_pid,
	                  .program = basename(
	                          g_array_index(heap->modules, struct loaded_module, 0).first.path),
	                  .flags = WIRE_START_OUTSIDE));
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
	g_array_append_vals(typing->types, &(struct found_type){UNEXPLAINED, "", 0}, 1);
}

/* Writes each type with its count, and returns what the rest of the heap is. */
static struct record write_types(struct ctf_writer *writer, const struct heap *heap,
                                 const struct typing *typing)
{
	g_autofree struct amount *amounts = g_new0(struct amount, typing->types->len);
	const struct blocks *blocks = &heap->blocks;
	struct record record = RECORD(survey, .pause_ns = heap->pause, .flags = heap->doubts,
	                              .heap_size = blocks->used_bytes + blocks->free_bytes,
	                              .unmapped_bytes = blocks->unmapped_bytes);
	FOR_EACH_ITEM (const struct block, block, blocks->all) {
		for (struct place place = {block, 0, 0}; place.index < block->count;
		     place.index++) {
			const uint32_t slot = place_slot(place);
			if (!slots_have(heap->live, slot)) {
				record.survey.garbage_bytes +=
				        slots_have(heap->free, slot) ? 0 : block->size;
			} else if (slots_have(heap->libgcs, slot)) {
				record.survey.libgc_bytes += block->size;
			} else {
				struct amount *amount = &amounts[typing->of_slot[slot]];
				*amount = (struct amount){amount->objects + 1,
				                          amount->bytes +
				                                  graph_object_size(typing, place),
				                          amount->is_scanned || block->descriptor};
				record.survey.objects++;
				record.survey.live_bytes += block->size;
			}
		}
	}
	for (unsigned i = 0; i < typing->types->len; i++) {
		const struct found_type *type = &g_array_index(typing->types, struct found_type, i);
		if (amounts[i].objects)
			ctf_write(writer, &RECORD(found, .type_id = i, .type = type->name,
			                          .host = type->host, .objects = amounts[i].objects,
			                          .bytes = amounts[i].bytes,
			                          .scanned = amounts[i].is_scanned));
	}
	return record;
}

static bool write_trace(const struct typing_input *input, struct typing *typing, const char *folder,
                        bool has_values, GError **error)
{
	struct ctf_writer *writer = ctf_writer_new(folder, input->heap->time);
	add_unexplained(input->heap, typing);
	write_process(writer, input->heap, input->process);
	const struct record survey = write_types(writer, input->heap, typing);
	graph_write(writer, input, typing, has_values);
	ctf_write(writer, &survey);
	if (typing->note)
		ctf_write(writer, &RECORD(note, .text = typing->note));
	return ctf_writer_finish(writer, error);
}

static bool describe(const struct heap *heap, const char *folder, bool has_values, GError **error)
{
	struct model *model = model_new();
	struct process *process = model_process(model, 0, 0);
	module_files_find(heap, process);
	g_autoptr(GArray) frames = frames_find(heap, process);
	bool succeeded = module_files_keep(heap, process, frames, folder, error);
	if (succeeded) {
		const struct typing_input input = {heap, process, symbols_new(model, host_unmangle),
		                                   frames};
		struct typing typing = types_find(&input);
		succeeded = write_trace(&input, &typing, folder, has_values, error);
		typing_clear(&typing);
		symbols_free(input.symbols);
	}
	model_free(model);
	return succeeded;
}

bool snapshot_take(const struct snapshot_order *order, GError **error)
{
	struct image *image = order->core ? core_file_open(order->core, order->executable, error)
	                                  : running_open(order->pid, error);
	struct heap *heap = image ? heap_read(image, error) : NULL;
	if (!heap)
		return false;
	g_autofree char *folder = g_build_filename(order->folder, "snapshot-XXXXXX", NULL);
	const bool has_folder = g_mkdtemp(folder) || fail(error, "cannot write to %s: %s",
	                                                  order->folder, g_strerror(errno)),
	           succeeded = has_folder && describe(heap, folder, order->has_values, error);
	heap_free(heap);
	if (has_folder && !succeeded)
		scratch_remove(g_steal_pointer(&folder));
	return succeeded;
}
