#include "naming.h"

#include "heap/large_array.h"
#include "shorten.h"

struct naming naming_begin(const struct typing_input *input)
{
	const struct heap *heap = input->heap;
	const size_t words = blocks_set_words(&heap->blocks);
	struct naming naming = {
	        input,
	        heap,
	        sources_new(input->symbols),
	        {g_array_new(FALSE, FALSE, sizeof(struct found_type)),
	         g_array_new(FALSE, FALSE, sizeof(struct found_label)),
	         large_array_new(heap->blocks.slots + 1, sizeof(uint32_t)), NULL},
	        .explained = g_new(uint64_t, words),
	        .indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	naming.types = naming.typing.of_slot;
	for (size_t i = 0; i < words; i++)
		naming.explained[i] = heap->live[i] & ~heap->libgcs[i] & ~heap->unexplained[i];
	naming_type(&naming, "", 0);
	return naming;
}

struct typing naming_end(struct naming *naming)
{
	sources_free(naming->sources);
	g_free(naming->explained);
	g_hash_table_unref(naming->indexes);
	return naming->typing;
}

uint32_t naming_type(struct naming *naming, const char *name, uint64_t size)
{
	g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", size, name);
	void *known;
	if (g_hash_table_lookup_extended(naming->indexes, key, NULL, &known))
		return GPOINTER_TO_UINT(known);
	char room[LONGEST_TYPE + 1];
	GArray *types = naming->typing.types;
	const struct found_type type = {
	        model_text(naming->input->process->model, shorten(name, room, LONGEST_TYPE)), "",
	        size, false};
	g_hash_table_insert(naming->indexes, g_steal_pointer(&key), GUINT_TO_POINTER(types->len));
	return g_array_append_val(types, type)->len - 1;
}
