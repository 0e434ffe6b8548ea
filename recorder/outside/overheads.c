#include "overheads.h"

#include "stack_groups.h"

#include <elfutils/libdwfl.h>

enum { INVENTORY = 1, SAMPLE_STRIDE = 127 * HEAP_WORD };

static enum wire_root kind_at(const struct heap *heap, uintptr_t address)
{
	return modules_at(heap->modules, address) ? WIRE_ROOT_STATIC : WIRE_ROOT_REGISTERED;
}

/* Memory that was never written has not been copied, and holds no pointer. */
static uint64_t estimate_pointers(const struct heap *heap, struct range piece)
{
	uint64_t pointers = 0;
	struct place place;
	for (uintptr_t at = piece.start / HEAP_WORD * HEAP_WORD; at < piece.end;
	     at += SAMPLE_STRIDE) {
		const uintptr_t *word = heap_words(heap, at, 1);
		if (word && heap_follow(heap, *word, false, &place))
			pointers += SAMPLE_STRIDE / HEAP_WORD;
	}
	return pointers;
}

/* Appends runs of pieces that are of one kind, and either all hold pointers or all hold none. */
static void add_runs(const struct heap *heap, struct range range, GArray *runs)
{
	struct root_range_record *last = NULL;
	for (uintptr_t at = range.start, end; at < range.end; at = end) {
		const struct loaded_module *module = modules_at(heap->modules, at);
		end = MIN(at + WIRE_ROOT_PIECE,
		          module ? MIN(module->range.end, range.end) : range.end);
		const uint64_t pointers = estimate_pointers(heap, (struct range){at, end});
		if (!last || last->kind != kind_at(heap, at) || !last->pointers != !pointers) {
			g_array_append_vals(runs,
			                    &(struct root_range_record){.inventory = INVENTORY,
			                                                .kind = kind_at(heap, at),
			                                                .start = at},
			                    1);
			last = &g_array_index(runs, struct root_range_record, runs->len - 1);
		}
		last->size += end - at;
		last->pointers += pointers;
	}
}

/* A damaged table of roots may claim any range, so only what is mapped counts. */
static GArray *find_runs(const struct heap *heap)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct root_range_record));
	g_autoptr(GArray) mapped = ranges_new();
	FOR_EACH_ITEM (const struct mapping, mapping, heap->image->mappings)
		if (mapping->is_writable)
			ranges_extend(mapped, mapping->range);
	g_autoptr(GArray) unmapped = ranges_without(heap->static_roots, mapped),
	                  scanned = ranges_without(heap->static_roots, unmapped);
	FOR_EACH_ITEM (const struct range, range, scanned)
		add_runs(heap, *range, runs);
	return runs;
}

static void write_inventory(struct ctf_writer *writer, const struct typing_input *input)
{
	g_autoptr(GArray) runs = find_runs(input->heap),
	                  groups = stack_groups_find(input->heap, input->process, input->frames);
	struct record record = RECORD(roots, .inventory = INVENTORY);
	struct roots_record *sums = &record.roots;
	FOR_EACH_ITEM (const struct root_range_record, run, runs)
		*(run->kind == WIRE_ROOT_STATIC ? &sums->static_bytes : &sums->registered_bytes) +=
		        run->size;
	FOR_EACH_ITEM (const struct found_stacks, group, groups) {
		*(group->are_fibers ? &sums->fibers : &sums->threads) += group->count;
		*(group->are_fibers ? &sums->fiber_bytes : &sums->thread_bytes) += group->bytes;
	}
	ctf_write(writer, &record);
	FOR_EACH_ITEM (const struct root_range_record, run, runs)
		if (run->size >= WIRE_ROOT_PIECE)
			ctf_write(writer, &(struct record){RECORD_ROOT_RANGE, .root_range = *run});
	FOR_EACH_ITEM (const struct found_stacks, group, groups)
		ctf_write(writer,
		          &RECORD_WITH_BYTES(stack_group, group->frames,
		                             group->depth * sizeof *group->frames,
		                             .inventory = INVENTORY, .fibers = group->are_fibers,
		                             .stacks = group->count, .bytes = group->bytes,
		                             .page_bytes = group->page_bytes,
		                             .start_depth = group->start_depth));
}

/* Returns the address of a variable in the file's terms, or 0. */
static uintptr_t find_variable(Dwfl_Module *file, const char *wanted)
{
	for (int i = file ? dwfl_module_getsymtab(file) : 0; i-- > 1;) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *name =
		        dwfl_module_getsym_info(file, i, &symbol, &address, NULL, NULL, NULL);
		if (name && symbol.st_shndx != SHN_UNDEF && strcmp(name, wanted) == 0)
			return address;
	}
	return 0;
}

/* If the executable refers to libgc's variable, then its own copy is the one in use. */
static bool is_collection_off(const struct typing_input *input)
{
	const struct heap *heap = input->heap;
	for (unsigned i = 0; i < input->process->modules->len; i++) {
		const struct module *module = input->process->modules->pdata[i];
		const bool has_libgc = range_contains((struct range){module->start, module->end},
		                                      heap->arrays.top_index);
		const uintptr_t offset = !i || has_libgc
		                                 ? find_variable(
		                                           symbols_file(input->symbols, module),
		                                           "GC_dont_gc")
		                                 : 0,
		                address = module->bias + offset;
		const char *word =
		        offset ? (const void *)heap_words(heap, address / HEAP_WORD * HEAP_WORD, 1)
		               : NULL;
		if (offset)
			return word && address % sizeof(int) == 0 &&
			       memcmp(word + address % HEAP_WORD, &(int){0}, sizeof(int)) != 0;
	}
	return false;
}

void overheads_write(struct ctf_writer *writer, const struct typing_input *input)
{
	write_inventory(writer, input);
	if (is_collection_off(input))
		ctf_write(writer, &RECORD(disabled, .means = WIRE_DISABLED_SOMEHOW));
}
