/* Reads Guile's symbols, vtables and hash tables, and finds libguile's static variables. */
#include "guile.h"

#include <elf.h>
#include <pthread.h>

/* A walk along a bucket has a limit, because another thread may be changing the bucket. */
enum { LONGEST_BUCKET = 1000 };

bool guile_has_tag(const struct reader *reader, uintptr_t value, uintptr_t tag)
{
	return guile_is_address(value) && (reader_word(reader, value, 0) & CELL_TAG_BITS) == tag;
}

bool guile_is_pair(const struct reader *reader, uintptr_t value)
{
	return guile_is_address(value) && !(reader_word(reader, value, 0) & 1) &&
	       reader_word(reader, value, 1);
}

const char *guile_symbol_name(const struct reader *reader, uintptr_t symbol)
{
	const uintptr_t buffer =
	        guile_has_tag(reader, symbol, TAG_SYMBOL) ? reader_word(reader, symbol, 1) : 0;
	if (!guile_has_tag(reader, buffer, TAG_STRING_BUFFER))
		return NULL;
	return reader_name(reader, buffer + 2 * sizeof buffer, reader_word(reader, buffer, 1),
	                   reader_word(reader, buffer, 0) & WIDE_CHARACTERS ? sizeof(uint32_t) : 1);
}

uintptr_t guile_vtable_fields(const struct reader *reader, uintptr_t header)
{
	return header - TAG_STRUCT + (size_t)guile_release(reader)->to_fields * sizeof header;
}

struct found_name guile_read_vtable(struct reader *reader, uintptr_t fields)
{
	enum { VTABLE_LAYOUT, VTABLE_FLAGS, HAS_VTABLES_AS_INSTANCES = 2 };
	const struct guile_release *release = guile_release(reader);
	const uintptr_t own = reader_word(reader, fields, -release->header);
	uintptr_t count;
	if ((own & TAG_BITS) != TAG_STRUCT ||
	    !(reader_word(reader, guile_vtable_fields(reader, own), VTABLE_FLAGS) &
	      HAS_VTABLES_AS_INSTANCES) ||
	    !reader_word(reader, fields, VTABLE_LAYOUT) ||
	    !reader->target->read(reader->target, fields + (size_t)release->fields * sizeof own,
	                          &count, sizeof count))
		return (struct found_name){0};
	const char *name = guile_symbol_name(reader, reader_word(reader, fields, release->name));
	return (struct found_name){name ? name : "struct", count};
}

const char *guile_smob_name(const struct reader *reader, uintptr_t header)
{
	struct guile *guile = guile_state(reader);
	const uint8_t number = (uint8_t)(header >> 8);
	if (!guile->smob_names[number] && guile->smobs) {
		const uintptr_t text =
		        reader_word(reader, guile->smobs + number * guile->smob_size, 0);
		const char *name = text ? reader_string(reader, text) : NULL;
		guile->smob_names[number] = name && *name ? name : NULL;
	}
	return guile->smob_names[number];
}

/*
 * The hash of an address in hashq-ref, which is Thomas Wang's mix of 64 bits. If a release changes
 * it, look-ups find nothing, since they compare the keys.
 */
static uintptr_t hash_of(uintptr_t key)
{
	key = key * ((1U << 21) - 1) - 1;
	key = (key ^ key >> 24) * 265;
	key = (key ^ key >> 14) * 21;
	return (key ^ key >> 28) * ((1UL << 31) + 1) >> 2;
}

struct guile_weak_table guile_weak_table(const struct reader *reader, uintptr_t value)
{
	enum { WEAK_KEYS, WEAK_VALUES, WEAK_BOTH };
	struct {
		uintptr_t buckets;
		pthread_mutex_t lock;
		unsigned kind;
		uintptr_t bucket_count, item_count, lower, upper;
	} table;
	if (!guile_has_tag(reader, value, TAG_WEAK_TABLE) ||
	    !reader->target->read(reader->target, reader_word(reader, value, 1), &table,
	                          sizeof table) ||
	    table.kind > WEAK_BOTH || !table.upper || table.upper != 9 * table.bucket_count / 10)
		return (struct guile_weak_table){0};
	return (struct guile_weak_table){table.buckets, table.bucket_count,
	                                 table.kind == WEAK_KEYS};
}

uintptr_t guile_weak_entry(const struct reader *reader, uintptr_t table, uintptr_t key)
{
	const struct guile_weak_table weak = guile_weak_table(reader, table);
	uintptr_t entry =
	        weak.count ? reader_word(reader, weak.buckets, (long)(hash_of(key) % weak.count))
	                   : 0;
	for (int i = 0; entry && i < LONGEST_BUCKET;
	     i++, entry = reader_word(reader, entry, WEAK_NEXT))
		if (reader_word(reader, entry, WEAK_KEY) == key)
			return entry;
	return 0;
}

uintptr_t guile_hash_entry(const struct reader *reader, uintptr_t table, uintptr_t key)
{
	const uintptr_t buckets =
	        guile_has_tag(reader, table, TAG_HASH_TABLE) ? reader_word(reader, table, 1) : 0;
	const uintptr_t count = guile_has_tag(reader, buckets, TAG_VECTOR)
	                                ? reader_word(reader, buckets, 0) >> 8
	                                : 0;
	uintptr_t list = count ? reader_word(reader, buckets, 1 + (long)(hash_of(key) % count)) : 0;
	for (int i = 0; i < LONGEST_BUCKET && guile_is_pair(reader, list);
	     i++, list = reader_word(reader, list, 1))
		if (reader_word(reader, reader_word(reader, list, 0), 0) == key)
			return reader_word(reader, list, 0);
	return 0;
}

static uintptr_t find_between(struct reader *reader, uintptr_t start, uintptr_t end,
                              guile_static_test *test, uintptr_t data)
{
	enum { MARGIN = 2, CHUNK = 512 };
	static uintptr_t words[CHUNK + 2 * MARGIN];
	for (uintptr_t at = start; at + GUILE_WORD <= end; at += (size_t)CHUNK * GUILE_WORD) {
		const size_t left = (end - at) / GUILE_WORD, count = left < CHUNK ? left : CHUNK,
		             after = left - count < MARGIN ? left - count : MARGIN;
		memset(words, 0, sizeof words);
		if (!reader->target->read(reader->target, at - (size_t)MARGIN * GUILE_WORD, words,
		                          (MARGIN + count + after) * GUILE_WORD))
			return 0;
		for (size_t i = 0; i < count; i++)
			if (guile_is_address(words[MARGIN + i]) &&
			    !guile_contains(reader, words[MARGIN + i]) &&
			    test(reader, &words[MARGIN + i], data))
				return at + i * GUILE_WORD;
	}
	return 0;
}

/* The variables that are sought start as 0, so they lie after the bytes that come from the file. */
uintptr_t guile_find_static(struct reader *reader, uintptr_t after, guile_static_test *test,
                            uintptr_t data)
{
	const struct target_module *module = &guile_state(reader)->module;
	uintptr_t found = 0;
	Elf64_Phdr segment;
	for (size_t i = 0;
	     !found && i < module->segment_count &&
	     reader->target->read(reader->target, module->segments + i * sizeof segment, &segment,
	                          sizeof segment);
	     i++) {
		const uintptr_t base = module->bias + segment.p_vaddr,
		                start = (base + segment.p_filesz + GUILE_WORD - 1) &
		                        -(uintptr_t)GUILE_WORD;
		if (segment.p_type == PT_LOAD)
			found = find_between(reader, after < start ? start : after + GUILE_WORD,
			                     base + segment.p_memsz, test, data);
	}
	return found;
}
