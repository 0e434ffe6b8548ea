#include "finalizer_entries.h"

#include "object_layout.h"

enum { LONGEST_BUCKET = 1 << 16 };

/* Returns the size of the ordinary object that starts at an address, or 0 if there is none. */
static size_t size_of(const struct target *target, uintptr_t address)
{
	if (!address)
		return 0;
	const struct target_object object = target->object_at(target, address);
	return object.start == address && object.kind == KIND_NORMAL ? object.size : 0;
}

bool finalizer_entries_in_list(const struct target *target, uintptr_t first, size_t most,
                               finalizer_visitor *visit, void *data)
{
	struct finalizer_entry copy;
	uintptr_t address = first;
	for (const struct finalizer_entry *entry;
	     most-- && size_of(target, address) >= sizeof copy &&
	     (entry = target_view(target, address, &copy, sizeof copy));
	     address = entry->next)
		visit(address, entry, data);
	return !address;
}

bool finalizer_entries_in_table(const struct target *target, uintptr_t table,
                                finalizer_visitor *visit, void *data)
{
	/* The number of buckets is a power of two, and libgc may have rounded the size up. */
	const size_t words = size_of(target, table) / sizeof table;
	bool is_sound = true;
	for (size_t i = words ? (size_t)1 << (63 - __builtin_clzl(words)) : 0; i-- > 0;) {
		const uintptr_t first = target_valid_word(target, table + i * sizeof table);
		is_sound &= finalizer_entries_in_list(target, first, LONGEST_BUCKET, visit, data);
	}
	return is_sound;
}
